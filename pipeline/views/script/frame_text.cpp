#include "pipeline/views/script/frame_text.h"

#include <fmt/core.h>

#include <charconv>

#include "formats/text/escape.h"
#include "pipeline/io/files.h"

namespace pipex::pipeline {
namespace {
// Eight digits, the first in the first byte. It spreads the nibbles one to a byte; adding 6 carries
// in those from 10 up, which become letters.
u64 hex_digits(u32 value) {
  u64 spread = value;
  spread = (spread | spread << 16) & 0x0000ffff0000ffff;
  spread = (spread | spread << 8) & 0x00ff00ff00ff00ff;
  spread = (spread | spread << 4) & 0x0f0f0f0f0f0f0f0f;
  const u64 letters = ((spread + 0x0606060606060606) >> 4) & 0x0101010101010101;
  const u64 digits = spread + 0x3030303030303030 + letters * ('a' - '0' - 10);
  return formats::kHostIsBigEndian ? digits : formats::byte_swapped(digits);
}

// As "%16x".
char* put_address(char* at, u64 address) {
  const auto blanks = static_cast<unsigned>(std::countl_zero(address | 1)) / 4;
  for (const unsigned half : {0U, 1U}) {
    const unsigned count = std::min(8U, blanks - std::min(blanks, 8 * half));
    u64 leading = count == 8 ? ~u64{0} : (u64{1} << 8 * count) - 1;
    if (formats::kHostIsBigEndian) leading = formats::byte_swapped(leading);
    // One bit turns '0' into a blank.
    const u64 digits =
        hex_digits(static_cast<u32>(address >> (32 - 32 * half))) & ~(leading & 0x1010101010101010);
    std::memcpy(at + std::size_t{8} * half, &digits, 8);
  }
  return at + 16;
}

}  // namespace

std::string source_line_text(const SourceFrame& source, PathStyle paths) {
  if (source.file->empty()) return "";
  return fmt::format("{}:{}",
                     paths.whole_sources ? source.file->text : base_name_of(source.file->text),
                     source.line);
}

inline void FrameWriter::write_address(char indent, const Frame& frame) const {
  char* at = text.reserve(17);
  *at = indent;
  text.commit(put_address(at + 1, frame.address));
}

inline void FrameWriter::write_name(const Name& name) const {
  name.is_printable ? text.write(name.text) : text.write(formats::printable(name.text));
}

inline void FrameWriter::write_offset(u64 offset) const {
  constexpr std::size_t kMostDigits = 16;
  char* const digits = std::copy_n("+0x", 3, text.reserve(3 + kMostDigits));
  text.commit(std::to_chars(digits, digits + kMostDigits, offset, 16).ptr);
}

inline void FrameWriter::write_function(const Frame& frame, const Name& name) const {
  if (!fields.has(ScriptField::symbol)) return;
  if (name.empty()) return text.write(" [unknown]");
  text.write(" ");
  write_name(name);
  if (fields.has(ScriptField::symbol_offset))
    write_offset(frame.location->function_offset + (frame.is_return ? 1U : 0U));
}

void FrameWriter::write_source(const Frame& frame, const SourceFrame* source) const {
  if (!fields.has(ScriptField::source_line) || !is_mapped(frame)) return;
  const Location& location = *frame.location;
  const bool has_line = source != nullptr && !source->file->empty();
  text.write("\n  ");
  text.write(formats::printable(has_line
                                    ? source_line_text(*source, paths)
                                    : fmt::format("{}[{:x}]", location.module().name->text,
                                                  location.offset + (frame.is_return ? 1 : 0))));
}

void FrameWriter::write_dso(const Frame& frame) const {
  if (!fields.has(ScriptField::dso)) return;
  text.write(" (");
  write_name(shown_path_of(frame.location->module(), paths));
  if (fields.has(ScriptField::dso_offset) && is_mapped(frame) && !formats::is_kernel(frame.mode))
    write_offset(frame.location->offset + (frame.is_return ? 1 : 0));
  text.write(")");
}

void FrameWriter::write_place(const Frame& frame) const {
  write_function(frame, frame.location->name());
  write_dso(frame);
}

void FrameWriter::write_leaf(const Frame& frame) const {
  write_address(' ', frame);
  write_place(frame);
  write_source(frame, frame.location->first_source);
}

void FrameWriter::write_lines(const Frame& frame) const {
  const auto sources = frame.location->sources();
  for (const SourceFrame& source : sources) {
    if (source.function->empty()) break;
    write_address('\t', frame);
    write_function(frame, *source.function);
    write_source(frame, &source);
    text.write(" (inlined)\n");
  }
  write_address('\t', frame);
  write_place(frame);
  write_source(frame, sources.empty() ? nullptr : &sources.back());
  text.write("\n");
}

}  // namespace pipex::pipeline
