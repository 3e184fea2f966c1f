#include "formats/perf/trace_fields.h"

#include <fmt/core.h>
#include <bit>

#include "formats/field_reader.h"
#include "formats/text/lines.h"
#include "formats/text/numbers.h"

namespace pipex::formats {

namespace {
// "field:unsigned long count;	offset:8;	size:8;	signed:0;"
std::optional<TraceField> declared_field(std::string_view line) {
  const auto part = [line](std::string_view label) {
    const std::size_t at = line.find(label);
    const std::string_view rest =
        at == std::string_view::npos ? "" : line.substr(at + label.size());
    return rest.substr(0, rest.find(';'));
  };
  const std::string_view declaration = part("field:");
  const auto offset = parse_number<u32>(part("offset:"));
  const auto size = parse_number<u32>(part("size:"));
  if (declaration.empty() || !offset || !size) return std::nullopt;
  const std::string_view named = declaration.substr(
      0, declaration.ends_with(']') ? declaration.rfind('[') : declaration.size());
  TraceField field{std::string(named.substr(named.find_last_of(" *") + 1)), *offset, *size};
  const auto says = [declaration](std::string_view word) {
    return declaration.find(word) != std::string_view::npos;
  };
  if (says("__data_loc")) field.place = TraceField::Place::dynamic;
  if (says("__rel_loc")) field.place = TraceField::Place::relative;
  if (says("[") || field.place != TraceField::Place::fixed || !std::has_single_bit(*size) ||
      *size > 8) {
    field.kind =
        says("char") && !says("unsigned char") ? TraceField::Kind::text : TraceField::Kind::bytes;
  } else if (says("*")) {
    field.kind = TraceField::Kind::pointer;
  } else if (part("signed:") == "1") {
    field.kind = TraceField::Kind::signed_number;
  }
  return field;
}

template <class Number>
std::string number_text(FieldReader reader, TraceField::Kind kind) {
  const auto value = reader.read<Number>("field");
  if (kind == TraceField::Kind::pointer) return fmt::format("{:#x}", value);
  return kind == TraceField::Kind::signed_number
             ? std::to_string(static_cast<std::make_signed_t<Number>>(value))
             : std::to_string(value);
}
}  // namespace

std::vector<TraceField> TraceField::all_of(const Tracepoints& formats, u64 id) {
  std::vector<TraceField> fields;
  for (const std::string_view line : split(formats.format_text(id), "\n")) {
    auto field = trimmed(line).starts_with("field:") ? declared_field(line) : std::nullopt;
    if (!field || field->name.starts_with("common_")) continue;
    field->is_foreign = formats.is_foreign();
    fields.push_back(std::move(*field));
  }
  return fields;
}

std::optional<std::string> TraceField::value_in(Bytes raw) const {
  if (u64{offset} + size > raw.size()) return std::nullopt;
  // An array of no size is the rest of the sample.
  Bytes value = raw.subspan(offset, size == 0 ? raw.size() - offset : size);
  const FieldReader reader(value, 0, is_foreign);
  if (place != Place::fixed) {
    if (size != sizeof(u32)) return std::nullopt;
    const auto where = FieldReader(reader).read<u32>("field");
    const u64 start = (where & 0xffff) + (place == Place::relative ? u64{offset} + size : 0);
    if (start + (where >> 16) > raw.size()) return std::nullopt;
    value = raw.subspan(start, where >> 16);
  }
  if (kind == Kind::text) return std::string(text_until_nul(value));
  if (kind == Kind::bytes) {
    std::string text;
    for (const std::byte byte : value) text += fmt::format("{:02x}", static_cast<u8>(byte));
    return text;
  }
  return size == 1   ? number_text<u8>(reader, kind)
         : size == 2 ? number_text<u16>(reader, kind)
         : size == 4 ? number_text<u32>(reader, kind)
                     : number_text<u64>(reader, kind);
}

}  // namespace pipex::formats
