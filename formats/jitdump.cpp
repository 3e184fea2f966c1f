#include "formats/jitdump.h"

#include <algorithm>

#include "formats/field_reader.h"
#include "formats/field_writer.h"
#include "formats/text/escape.h"

namespace pipex::formats {
namespace {
constexpr u32 kJitdumpMagic = 0x4a695444;  // "JiTD", in the writer's byte order.
}  // namespace

Buffer JitdumpHeader::encode(i32 pid, u64 time) {
  constexpr u32 kVersion = 1;
  FieldWriter writer;
  writer.put(kJitdumpMagic).put(kVersion).put(u32{kSize}).put_zeros(8);  // No machine, and padding.
  return writer.put(pid).put(time).put(u64{0}).take();
}

Buffer JitdumpRecord::encode_load(i32 pid, u64 time, u64 index, const PerfMapLine& function) {
  FieldWriter body;
  body.put(pid).put(pid).put(function.start).put(function.start).put(function.size).put(index);
  body.put_bytes(as_bytes(function.name)).put_zeros(1);
  const auto size = static_cast<u32>(kHeaderSize + body.size() + function.size);
  return FieldWriter()
      .put(static_cast<u32>(Kind::load))
      .put(size)
      .put(time)
      .put_bytes(body.bytes())
      .take();
}

JitdumpHeader JitdumpHeader::decode(Bytes start) {
  const auto magic = FieldReader(start).read<u32>("magic");
  if (magic != kJitdumpMagic && magic != byte_swapped(kJitdumpMagic))
    throw DecodeError(0, "not a jitdump file");
  FieldReader reader(start, 0, magic != kJitdumpMagic);
  reader.take(8, "version");
  const auto size = reader.read<u32>("header size");
  if (size < kSize) reader.fail("the header has an impossible size");
  reader.take(4, "machine");
  // V8 fills the padding with this, and counts the ELF header that perf would put before the code.
  const bool is_v8 = reader.read<u32>("padding") == 0xdeadbeef;
  reader.take(12, "pid and time");
  return {magic != kJitdumpMagic, size, (reader.read<u64>("flags") & 1) != 0, is_v8 ? 64U : 0U};
}

JitdumpRecord JitdumpRecord::decode_header(Bytes start, bool foreign, u64 offset) {
  FieldReader reader(start, offset, foreign);
  JitdumpRecord record;
  record.kind = static_cast<Kind>(reader.read<u32>("kind"));
  record.size = reader.read<u32>("size");
  record.time = reader.read<u64>("time");
  if (record.size < kHeaderSize) reader.fail("a record has an impossible size");
  return record;
}

void JitdumpRecord::decode_body(Bytes record, bool foreign, u64 offset) {
  FieldReader reader(record.subspan(kHeaderSize), offset, foreign);
  if (kind == Kind::lines) {
    address = reader.read<u64>("code address");
    const auto count = reader.read<u64>("line count");
    const Bytes entries = reader.rest();
    for (auto left = count; left > 0 && reader.remaining() > 16; --left) {
      Line line{reader.read<u64>("address"), reader.read<u32>("line"), ""};
      reader.read<u32>("discriminator");
      line.file = text_until_nul(reader.rest());
      reader.take(std::min(line.file.size() + 1, reader.remaining()), "file name");
      if (line.file == "\xff" && !lines.empty()) line.file = lines.back().file;
      lines.push_back(std::move(line));
    }
    // Some versions of V8 write stray bytes for file names, which leaves the entries out of step.
    const auto is_sound = [this](const Line& line) {
      return line.address - address < 16 * kMiB && line.number < 16 * kMiB &&
             printable(line.file) == line.file;
    };
    const auto are_sound = [&] { return std::ranges::all_of(lines, is_sound); };
    if (reader.remaining() < 8 && are_sound()) return;
    const bool has_stray_names =
        reader.remaining() >= 8 || std::ranges::any_of(lines, [](const Line& line) {
          return line.file.empty() || printable(line.file) != line.file;
        });
    // The stray bytes are as long as the real name, so one file's entries are still evenly spaced.
    for (u64 step = count == 0 || !has_stray_names ? 0 : entries.size() / count;
         step > 16 && entries.size() - step * count < 8; --step) {
      lines.clear();
      for (u64 i = 0; i < count; ++i) {
        FieldReader entry(entries.subspan(i * step), offset, foreign);
        lines.push_back({entry.read<u64>("address"), entry.read<u32>("line"), ""});
      }
      if (are_sound()) return;
    }
    lines.clear();
  } else if (kind == Kind::unwinding) {
    const auto whole = reader.read<u64>("unwinding size");
    const auto search_table = reader.read<u64>("search table size");
    reader.read<u64>("mapped size");
    if (search_table <= whole && whole - search_table <= reader.remaining())
      eh_frame = as_text(reader.take(whole - search_table, "unwind tables"));
  } else if (kind == Kind::load || kind == Kind::move) {
    reader.take(16, "pid, tid and address");
    if (kind == Kind::move) old_address = reader.read<u64>("old address");
    address = reader.read<u64>("code address");
    code_size = reader.read<u64>("code size");
    reader.read<u64>("code index");
    if (kind == Kind::load) name = text_until_nul(reader.rest());
  }
}
}  // namespace pipex::formats
