#include "formats/perf/file_header.h"

#include "formats/field_reader.h"
#include "formats/field_writer.h"

namespace pipex::formats {
namespace {
constexpr u64 kMagic = 0x32454c4946524550;  // "PERFILE2" on a little-endian machine.

std::string describe_other_data(std::string_view start) {
  if (start.empty()) return "is empty";
  if (start.starts_with("PERFFILE") || start.starts_with("ELIFFREP")) {
    return "is in version 1 of perf's format (before Linux 3.4), which pipex does not read";
  }
  const std::string problem = "is not perf data";
  if (start.starts_with("\177ELF")) return problem + " but an ELF file";
  if (start.starts_with("\x1f\x8b"))
    return problem + " but a gzip file; pipe it through zcat, unless it is a pprof file";
  if (start.starts_with("\x28\xb5\x2f\xfd"))
    return problem + " but a zstd file; pipe it through zstdcat";
  return problem + "; it starts with \"" + std::string(start.substr(0, Preamble::kSize)) + '"';
}

template <class Word>
std::bitset<feature::kCount> read_bitmap(FieldReader reader) {
  std::bitset<feature::kCount> bits;
  for (std::size_t first = 0; first < bits.size(); first += 8 * sizeof(Word)) {
    bits |= std::bitset<feature::kCount>(reader.read<Word>("feature bitmap")) << first;
  }
  return bits;
}
}  // namespace

Preamble Preamble::decode(Bytes start) {
  const u64 magic = start.size() >= 8 ? load<u64>(start.data()) : 0;
  if (magic != kMagic && magic != byte_swapped(kMagic)) {
    throw UnusableFile(describe_other_data(as_text(start)));
  }
  if (start.size() < kSize) throw DecodeError(start.size(), "the input ends inside its header");
  const bool foreign = magic != kMagic;
  const auto size = FieldReader(start.subspan(8), 8, foreign).read<u64>("header size");
  if (size != kSize && (size < 72 || size > 4096)) {
    throw DecodeError(8, "the header has an impossible size of " + std::to_string(size));
  }
  return {foreign, size};
}

Buffer Preamble::encode() const { return FieldWriter().put(kMagic).put(header_size).take(); }

FileHeader FileHeader::decode(Bytes start, const Preamble& preamble) {
  if (start.size() < std::min<u64>(preamble.header_size, kSize)) {
    throw DecodeError(start.size(), "the input ends inside its header");
  }
  FieldReader reader(start.subspan(Preamble::kSize), Preamble::kSize, preamble.foreign);
  const auto section = [&reader] {
    return FileSection{reader.read<u64>("header"), reader.read<u64>("header")};
  };
  FileHeader header;
  header.attr_entry_size = reader.read<u64>("header");
  header.attrs = section();
  header.data = section();
  section();  // Event types, long unused.
  if (preamble.header_size < kSize) return header;
  header.features = read_bitmap<u64>(reader);
  // A 32-bit big-endian recorder writes 32-bit words; every recorder writes its host name.
  const auto narrow = read_bitmap<u32>(reader);
  if (!header.features[feature::kHostname] && narrow[feature::kHostname]) header.features = narrow;
  return header;
}

Buffer FileHeader::encode() const {
  FieldWriter writer;
  writer.put_bytes(Preamble{false, kSize}.encode()).put(attr_entry_size);
  writer.put(attrs.offset).put(attrs.size).put(data.offset).put(data.size).put_zeros(16);
  for (std::size_t first = 0; first < features.size(); first += 64) {
    writer.put<u64>(((features >> first) & std::bitset<feature::kCount>(~u64{0})).to_ullong());
  }
  return writer.take();
}
}  // namespace pipex::formats
