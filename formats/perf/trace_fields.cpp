#include "formats/perf/trace_fields.h"

#include <fmt/format.h>
#include <algorithm>
#include <bit>
#include <boost/algorithm/hex.hpp>

#include "formats/field_reader.h"
#include "formats/text/lines.h"
#include "formats/text/numbers.h"

namespace pipex::formats {

namespace {
bool is_size_of_number(u32 size) { return size <= 8 && std::has_single_bit(size); }

// Of "u16 ports[4]" or "__data_loc long[] ids". Without a length, only the C type can tell.
u32 size_of_element(std::string_view declaration, u32 size, u32 long_size) {
  const auto words = split(declaration, " []");
  if (words.empty()) return 1;
  const u32 length = declaration.ends_with(']') ? parse_number<u32>(words.back()).value_or(0) : 0;
  if (length != 0 && is_size_of_number(size / length)) return size / length;
  const auto count = [&words](std::string_view end) {
    return std::count_if(words.begin(), words.end() - 1, [end](std::string_view word) {
      return word.ends_with(end) || word.ends_with(std::string(end) + "_t");
    });
  };
  if (count("64") > 0 || count("long") > 1) return 8;
  if (count("long") + count("cpumask") + count("*") > 0) return long_size;
  if (count("16") + count("short") > 0) return 2;
  return count("32") + count("int") > 0 ? 4 : 1;
}

// "field:unsigned long count;	offset:8;	size:8;	signed:0;"
std::optional<TraceField> declared_field(std::string_view line, u32 long_size) {
  const auto part = [line](std::string_view label) { return value_after(line, label, ';'); };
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
  if (says("[") || field.place != TraceField::Place::fixed || !is_size_of_number(*size)) {
    const bool is_text = (says("char ") || says("char[")) && !says("unsigned char") && !says("*");
    field.kind = is_text ? TraceField::Kind::text : TraceField::Kind::bytes;
    field.element_size = size_of_element(declaration, *size, long_size);
    field.has_signed_elements = part("signed:") == "1";
  } else if (says("*")) {
    field.kind = TraceField::Kind::pointer;
  } else if (part("signed:") == "1") {
    field.kind = TraceField::Kind::signed_number;
  }
  return field;
}

std::vector<TraceField> declared_fields(const Tracepoints& formats, u64 id) {
  std::vector<TraceField> fields;
  for (const std::string_view line : split(formats.format_text(id), "\n")) {
    auto field =
        line.starts_with("field:") ? declared_field(line, formats.long_size()) : std::nullopt;
    if (field) fields.emplace_back(std::move(*field)).is_foreign = formats.is_foreign();
  }
  return fields;
}
}  // namespace

std::vector<TraceField> TraceField::all_of(const Tracepoints& formats, u64 id) {
  std::vector<TraceField> fields = declared_fields(formats, id);
  std::erase_if(fields, [](const TraceField& field) { return field.name.starts_with("common_"); });
  return fields;
}

std::optional<TraceField> TraceField::number_named(const Tracepoints& formats, u64 id,
                                                   std::string_view name) {
  for (const TraceField& field : declared_fields(formats, id)) {
    if (field.name == name && is_size_of_number(field.size)) return field;
  }
  return std::nullopt;
}

u64 TraceField::number_in(Bytes raw) const {
  if (u64{offset} + size > raw.size()) return 0;
  return FieldReader(raw.subspan(offset), 0, is_foreign).number(size, "field");
}

std::optional<Bytes> TraceField::data_in(Bytes raw) const {
  if (u64{offset} + size > raw.size()) return std::nullopt;
  // An array of no size is the rest of the sample.
  Bytes data = raw.subspan(offset, size == 0 ? raw.size() - offset : size);
  if (place != Place::fixed) {
    if (size != sizeof(u32)) return std::nullopt;
    const auto where = FieldReader(data, 0, is_foreign).read<u32>("field");
    const u64 start = (where & 0xffff) + (place == Place::relative ? u64{offset} + size : 0);
    if (start + (where >> 16) > raw.size()) return std::nullopt;
    data = raw.subspan(start, where >> 16);
  }
  return kind == Kind::text ? data.first(text_until_nul(data).size()) : data;
}

void TraceField::append_numbers(std::string& out, Bytes data, char separator) const {
  const u32 width = kind == Kind::bytes ? element_size : size;
  const bool is_signed = kind == Kind::bytes ? has_signed_elements : kind == Kind::signed_number;
  const unsigned unused_bits = 64 - 8 * width;
  FieldReader reader(data, 0, is_foreign);
  for (std::size_t at = 0; at + width <= data.size(); at += width) {
    const u64 value = reader.number(width, "field");
    const i64 with_sign = static_cast<i64>(value << unused_bits) >> unused_bits;
    const auto digits = is_signed ? fmt::format_int(with_sign) : fmt::format_int(value);
    if (at > 0) out += separator;
    out.append(digits.data(), digits.size());
  }
}

std::optional<std::string> TraceField::value_in(Bytes raw) const {
  const auto data = data_in(raw);
  if (!data) return std::nullopt;
  if (kind == Kind::text) return std::string(as_text(*data));
  if (kind == Kind::bytes) return boost::algorithm::hex_lower(std::string(as_text(*data)));
  if (kind == Kind::pointer) return fmt::format("{:#x}", number_in(raw));
  std::string text;
  append_numbers(text, *data, ' ');
  return text;
}

}  // namespace pipex::formats
