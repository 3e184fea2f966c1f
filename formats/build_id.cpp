#include "formats/build_id.h"

#include <elf.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>

#include "formats/field_reader.h"

namespace pipex::formats {
BuildId::BuildId(Bytes bytes) : size_(static_cast<u8>(std::min(bytes.size(), kMaxSize))) {
  std::copy_n(bytes.begin(), size_, padded_.begin());
}

std::optional<BuildId> BuildId::from_hex(std::string_view text) {
  if (text.empty() || text.size() % 2 != 0 || text.size() > 2 * kMaxSize) return std::nullopt;
  if (text.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos) return std::nullopt;
  return BuildId(as_bytes(boost::algorithm::unhex(std::string(text))));
}

BuildId BuildId::from_notes(Bytes notes, bool foreign) {
  FieldReader reader(notes, 0, foreign);
  while (reader.remaining() >= 12) {
    const u64 name_size = align_up(reader.read<u32>("name size"), 4);
    const u64 size = reader.read<u32>("size");
    const auto type = reader.read<u32>("type");
    if (name_size + size > reader.remaining()) break;
    const auto name = text_until_nul(reader.take(name_size, "name"));
    const auto value = reader.take(std::min<u64>(align_up(size, 4), reader.remaining()), "value");
    if (type == NT_GNU_BUILD_ID && name == "GNU") return BuildId(value.first(size));
  }
  return {};
}

std::string BuildId::hex() const {
  return boost::algorithm::hex_lower(std::string(as_text(bytes())));
}
}  // namespace pipex::formats
