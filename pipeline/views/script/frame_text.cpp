#include "pipeline/views/script/frame_text.h"

#include <fmt/core.h>

#include "formats/text/escape.h"

namespace pipex::pipeline {
namespace {
constexpr u32 kLastLine = ~u32{0};
constexpr std::size_t kCopyStep = 32;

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

std::string function_text(const Locations& locations, const Frame& frame, StringId name,
                          ScriptFieldSet fields) {
  if (!fields.has(ScriptField::symbol)) return "";
  if (name == 0) return " [unknown]";
  const Location& location = locations[frame.location];
  const auto text = ' ' + formats::printable(locations.text(name));
  return fields.has(ScriptField::symbol_offset)
             ? fmt::format("{}+{:#x}", text, location.function_offset + (frame.is_return ? 1U : 0U))
             : text;
}

std::string source_text(const Locations& locations, const Frame& frame, const SourceFrame* source,
                        ScriptFieldSet fields, PathStyle paths) {
  if (!fields.has(ScriptField::source_line) || frame.location == kUnmapped) return "";
  const Location& location = locations[frame.location];
  const bool has_line = source != nullptr && source->file != 0;
  return "\n  " +
         formats::printable(
             has_line ? source_line_text(locations, *source, paths)
                      : fmt::format("{}[{:x}]", locations.text(locations.module_of(location).name),
                                    location.offset + (frame.is_return ? 1 : 0)));
}
}  // namespace

std::string source_line_text(const Locations& locations, const SourceFrame& source,
                             PathStyle paths) {
  if (source.file == 0) return "";
  const std::string_view file = locations.text(source.file);
  return fmt::format("{}:{}", paths.whole_sources ? file : base_name_of(file), source.line);
}

std::string dso_text_of(const Locations& locations, const Frame& frame, ScriptFieldSet fields,
                        PathStyle paths) {
  if (!fields.has(ScriptField::dso)) return "";
  const Location& location = locations[frame.location];
  const auto path =
      formats::printable(locations.text(shown_path_of(locations.module_of(location), paths)));
  const bool has_offset = fields.has(ScriptField::dso_offset) && frame.location != kUnmapped &&
                          !formats::is_kernel(frame.mode);
  return has_offset ? fmt::format(" ({}+{:#x})", path, location.offset + (frame.is_return ? 1 : 0))
                    : fmt::format(" ({})", path);
}

std::string place_text(const Locations& locations, const Frame& frame, ScriptFieldSet fields,
                       PathStyle paths) {
  return function_text(locations, frame, locations[frame.location].function, fields) +
         dso_text_of(locations, frame, fields, paths);
}

FrameWriter::Cache& FrameWriter::cache_for(ScriptFieldSet fields, Form form) {
  if (generation_ != locations_.generation() || charge_.bytes() > most_bytes_) {
    generation_ = locations_.generation();
    caches_.clear();
    charge_.set(0);
  }
  fields &= kPlaceFields;
  for (Cache& cache : caches_) {
    if (cache.fields == fields && cache.form == form) return cache;
  }
  return caches_.emplace_back(Cache{fields, form});
}

u32 FrameWriter::add_lines(const Frame& frame, Cache& cache) {
  const Locations& locations = locations_;
  const bool is_stack = cache.form == Form::stack;
  const std::size_t before = cache.texts.size();
  const auto start = static_cast<u32>(before);
  const auto add = [&cache](u32 length, std::string_view text) {
    cache.texts.append(formats::as_text(std::as_bytes(std::span(&length, 1)))).append(text);
  };
  const auto add_line = [&](const std::string& line) {
    const auto text = line.substr(0, Output::kBufferSize - 128) + (is_stack ? "\n" : "");
    add(static_cast<u32>(text.size()), text);
  };
  const auto sources = locations.sources_of(locations[frame.location]);
  for (const SourceFrame& source : sources) {
    if (!is_stack || source.function == 0) break;
    add_line(function_text(locations, frame, source.function, cache.fields) +
             source_text(locations, frame, &source, cache.fields, paths_) + " (inlined)");
  }
  const SourceFrame* own = sources.empty() ? nullptr
                           : is_stack      ? &sources.back()
                                           : &sources.front();
  add_line(place_text(locations, frame, cache.fields, paths_) +
           source_text(locations, frame, own, cache.fields, paths_));
  add(kLastLine, "");
  // Lines are copied in whole steps, which may read past the last.
  if (cache.texts.capacity() < cache.texts.size() + kCopyStep)
    cache.texts.reserve(cache.texts.size() * 3 / 2 + kCopyStep);
  charge_.add(2 * (cache.texts.size() - before) + 16);
  return start;
}

void FrameWriter::write(std::span<const Frame> frames, Cache& cache) {
  const char indent = cache.form == Form::stack ? '\t' : ' ';
  if (cache.starts.size() < 2 * locations_.size()) cache.starts.resize(2 * locations_.size());
  for (const Frame& frame : frames) {
    u32& start = cache.starts[std::size_t{2} * frame.location + (frame.is_return ? 1 : 0)];
    if (start == 0) [[unlikely]]
      start = add_lines(frame, cache);
    const char* line = &cache.texts[start];
    for (u32 length = 0; std::memcpy(&length, line, 4), length != kLastLine; line += 4 + length) {
      char* at = output_.reserve(length + 17 + kCopyStep);
      *at = indent;
      at = put_address(at + 1, frame.address);
      for (std::size_t done = 0; done < length; done += kCopyStep)
        std::memcpy(at + done, line + 4 + done, kCopyStep);
      output_.commit(at + length);
    }
  }
}
}  // namespace pipex::pipeline
