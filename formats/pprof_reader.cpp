#include "formats/pprof_reader.h"

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <protozero/pbf_reader.hpp>

#include "formats/errors.h"
#include "formats/pprof_fields.h"

namespace pipex::formats {
namespace {
using protozero::pbf_reader;
using protozero::pbf_wire_type;

constexpr u64 kLongestFieldStart = 2 * protozero::max_varint_length;

// A field of the outer message. For a part, `number` is its size.
struct OuterField {
  u32 tag = 0;
  bool is_part = false;
  u64 number = 0, start_size = 0;

  u64 size() const { return start_size + (is_part ? number : 0); }
  bool has_its_type() const {
    if (tag <= pprof::kStringTable || tag == pprof::kPeriodType) return is_part;
    return !is_part || tag == pprof::kComment || tag > pprof::kDocUrl;
  }
};

std::optional<OuterField> field_at(Bytes bytes) {
  const std::string_view text = as_text(bytes);
  const char* at = text.data();
  try {
    const u64 key = protozero::decode_varint(&at, text.data() + text.size());
    const auto type = static_cast<pbf_wire_type>(key & 7);
    if (key >> 3 == 0 || key >> 32 != 0 ||
        (type != pbf_wire_type::varint && type != pbf_wire_type::length_delimited))
      return std::nullopt;
    const u64 number = protozero::decode_varint(&at, text.data() + text.size());
    const OuterField field{static_cast<u32>(key >> 3), type == pbf_wire_type::length_delimited,
                           number, static_cast<u64>(at - text.data())};
    return field.has_its_type() ? std::optional(field) : std::nullopt;
  } catch (const protozero::exception&) {
    return std::nullopt;
  }
}

// Calls visit(field, body, offset of the body) for each field of the outer message.
template <class Visit>
void scan_fields(RandomAccess& file, Visit visit) {
  constexpr u64 kWindow = 256 * kKiB;
  Buffer window;
  u64 window_start = 0;
  const auto view = [&](u64 offset, u64 size) {
    if (offset + size > window_start + window.size()) {
      window_start = offset;
      window.resize(std::min(std::max(size, kWindow), file.size() - offset));
      file.read(offset, window);
    }
    return Bytes(window).subspan(offset - window_start, size);
  };
  for (u64 at = 0; at < file.size();) {
    const auto field = field_at(view(at, std::min(kLongestFieldStart, file.size() - at)));
    if (!field) throw DecodeError(at, "this is not a valid field of a pprof profile");
    if (field->is_part && field->number > PprofReader::kLargestPart)
      throw DecodeError(at, "a part of the pprof profile is over the limit of 4 MiB");
    if (field->size() > file.size() - at) throw DecodeError(at, "the pprof profile is cut short");
    const u64 body = at + field->start_size;
    visit(*field, view(body, field->size() - field->start_size), body);
    at += field->size();
  }
}

// Calls on_number(tag, value) and on_part(tag, bytes) for the fields of an inner message.
template <class OnNumber, class OnPart>
void scan_message(Bytes message, u64 offset, OnNumber on_number, OnPart on_part) {
  try {
    for (pbf_reader reader(as_text(message).data(), message.size()); reader.next();) {
      const u32 tag = reader.tag();
      if (reader.wire_type() == pbf_wire_type::varint) {
        on_number(tag, reader.get_uint64());
      } else if (reader.wire_type() == pbf_wire_type::length_delimited) {
        const protozero::data_view part = reader.get_view();
        on_part(tag, as_bytes({part.data(), part.size()}));
      } else {
        reader.skip();
      }
    }
  } catch (const protozero::exception&) {
    throw DecodeError(offset, "a part of the pprof profile is damaged");
  }
}

// The numbers of a message that repeats none, by tag.
std::array<u64, 8> numbers_in(Bytes message, u64 offset) {
  std::array<u64, 8> numbers{};
  const auto keep = [&numbers](u32 tag, u64 value) {
    if (tag < numbers.size()) numbers[tag] = value;
  };
  scan_message(message, offset, keep, [](u32, Bytes) {});
  return numbers;
}

template <class Visit>
void for_each_packed(Bytes packed, u64 offset, Visit visit) {
  const std::string_view text = as_text(packed);
  try {
    for (const char* at = text.data(); at != text.data() + text.size();)
      visit(protozero::decode_varint(&at, text.data() + text.size()));
  } catch (const protozero::exception&) {
    throw DecodeError(offset, "a list of numbers in the pprof profile is damaged");
  }
}

// `parts` are sorted by their IDs, which most writers count up from one.
template <class Parts>
PprofReader::Index index_of_id(const Parts& parts, u64 id, const char* kind, u64 offset) {
  if (id - 1 < parts.size() && parts[id - 1].id == id) return static_cast<u32>(id - 1);
  const auto found = std::ranges::lower_bound(parts, id, {}, &Parts::value_type::id);
  if (found == parts.end() || found->id != id)
    throw DecodeError(offset, fmt::format("the pprof profile has no {} {}", kind, id));
  return static_cast<u32>(found - parts.begin());
}
}  // namespace

bool PprofReader::recognises(Bytes start) {
  const bool is_binary = std::ranges::any_of(as_text(start), [](char c) {
    return static_cast<u8>(c) < ' ' && c != '\t' && c != '\n' && c != '\r';
  });
  std::size_t whole_fields = 0;
  for (Bytes rest = start; !rest.empty(); ++whole_fields) {
    const auto field = field_at(rest);
    if (!field && rest.size() < kLongestFieldStart) break;
    if (!field || field->tag > pprof::kDocUrl) return false;
    if (field->is_part && field->number > rest.size() - field->start_size) break;
    rest = rest.subspan(field->size());
  }
  return is_binary && whole_fields > 0;
}

PprofReader::PprofReader(RandomAccess& file, u64 most_parts) : file_(file) {
  u64 part_count = 0;
  scan_fields(file, [&](const OuterField& field, Bytes body, u64 offset) {
    if (field.tag < pprof::kMapping || field.tag > pprof::kStringTable)
      return add_to_header(field.tag, field.is_part ? 0 : field.number, body, offset);
    if (++part_count > most_parts) return;
    Parts& parts = field.tag == pprof::kMapping    ? mappings_
                   : field.tag == pprof::kLocation ? locations_
                   : field.tag == pprof::kFunction ? functions_
                                                   : texts_;
    parts.push_back({&parts == &texts_ ? 0 : numbers_in(body, offset)[1], static_cast<u32>(offset),
                     static_cast<u32>(body.size())});
  });
  if (part_count > most_parts) throw TooManyParts(part_count);
  check_tables();
}

// The texts may be still to come, so `check_tables` checks the indexes.
void PprofReader::add_to_header(u32 field, u64 number, Bytes body, u64 offset) {
  constexpr std::size_t kMostComments = 64;
  const auto index = [](u64 value) { return static_cast<Index>(std::min<u64>(value, ~Index{0})); };
  const auto add_comment = [&](u64 text) {
    if (text != 0 && header_.comments.size() < kMostComments)
      header_.comments.push_back(index(text));
  };
  if (field == pprof::kSampleType || field == pprof::kPeriodType) {
    if (field == pprof::kSampleType && header_.sample_types.size() == kMostSampleTypes)
      throw DecodeError(offset, "the pprof profile is over the limit of 256 sample types");
    const auto numbers = numbers_in(body, offset);
    (field == pprof::kSampleType ? header_.sample_types.emplace_back() : header_.period_type) =
        ValueType{index(numbers[1]), index(numbers[2])};
  }
  if (field == pprof::kPeriod) header_.period = static_cast<i64>(number);
  if (field == pprof::kTimeNanos) header_.start_ns = number;
  if (field == pprof::kDurationNanos) header_.duration_ns = number;
  if (field == pprof::kDefaultSampleType) header_.default_sample_type = index(number);
  if (field == pprof::kDropFrames) header_.drop_frames = index(number);
  if (field == pprof::kKeepFrames) header_.keep_frames = index(number);
  if (field != pprof::kComment) return;
  add_comment(number);
  for_each_packed(body, offset, add_comment);
}

void PprofReader::check_tables() {
  const u64 end = file_.size();
  if (texts_.empty() || texts_[0].size != 0)
    throw DecodeError(
        end, "the pprof profile's string table is missing or does not start with an empty string");
  if (header_.sample_types.empty()) throw DecodeError(end, "the pprof profile has no sample type");
  for (const ValueType& type : header_.sample_types)
    checked_text(std::max(type.type, type.unit), end);
  checked_text(std::max({header_.period_type.type, header_.period_type.unit,
                         header_.default_sample_type, header_.drop_frames, header_.keep_frames}),
               end);
  for (const Index comment : header_.comments) checked_text(comment, end);
  for (Parts* parts : {&mappings_, &locations_, &functions_}) {
    std::ranges::sort(*parts, {}, &Part::id);
    const auto twice = std::ranges::adjacent_find(*parts, {}, &Part::id);
    if (twice != parts->end())
      throw DecodeError(std::max(twice[0].offset, twice[1].offset),
                        fmt::format("the pprof profile gives the ID {} twice", twice->id));
  }
}

PprofReader::Index PprofReader::checked_text(u64 index, u64 offset) const {
  if (index >= texts_.size())
    throw DecodeError(offset, fmt::format("the pprof profile has no string {}", index));
  return static_cast<Index>(index);
}

void PprofReader::for_each_sample(const std::function<void(const Sample&)>& visit) const {
  constexpr u32 kLocationIds = 1, kValues = 2, kLabel = 3;
  constexpr std::size_t kMostLabels = 256;
  Sample sample;
  scan_fields(file_, [&](const OuterField& field, Bytes body, u64 offset) {
    if (field.tag != pprof::kSample) return;
    sample.locations.clear();
    sample.values.clear();
    sample.labels.clear();
    const auto add_number = [&](u32 tag, u64 value) {
      if (tag == kLocationIds && sample.locations.size() == kMostLocations)
        throw DecodeError(offset, "a stack is over the limit of 65,536 locations");
      if (tag == kLocationIds)
        sample.locations.push_back(index_of_id(locations_, value, "location", offset));
      if (tag == kValues && sample.values.size() <= kMostSampleTypes)
        sample.values.push_back(static_cast<i64>(value));
    };
    scan_message(body, offset, add_number, [&](u32 tag, Bytes part) {
      if (tag < kLabel) for_each_packed(part, offset, [&](u64 value) { add_number(tag, value); });
      if (tag != kLabel || sample.labels.size() == kMostLabels) return;
      const auto numbers = numbers_in(part, offset);
      sample.labels.push_back({checked_text(numbers[1], offset), checked_text(numbers[2], offset),
                               static_cast<i64>(numbers[3]), checked_text(numbers[4], offset)});
    });
    if (sample.values.size() != header_.sample_types.size())
      throw DecodeError(offset, "a sample does not have exactly one value for each sample type");
    visit(sample);
  });
}

std::string PprofReader::text(Index index) const {
  return std::string(as_text(file_.read(texts_[index].offset, texts_[index].size)));
}

PprofReader::Mapping PprofReader::mapping(Index index) const {
  const Part& part = mappings_[index];
  const auto numbers = numbers_in(file_.read(part.offset, part.size), part.offset);
  return {.start = numbers[2],
          .end = numbers[3],
          .file_offset = numbers[4],
          .path = checked_text(numbers[5], part.offset),
          .build_id = checked_text(numbers[6], part.offset)};
}

PprofReader::Location PprofReader::location(Index index) const {
  constexpr u32 kMappingId = 2, kAddress = 3, kLine = 4;
  const u64 offset = locations_[index].offset;
  Location location;
  const auto add_number = [&](u32 tag, u64 value) {
    if (tag == kMappingId && value != 0)
      location.mapping = index_of_id(mappings_, value, "mapping", offset);
    if (tag == kAddress) location.address = value;
  };
  scan_message(
      file_.read(offset, locations_[index].size), offset, add_number, [&](u32 tag, Bytes part) {
        if (tag != kLine) return;
        if (location.lines.size() == kMostLines)
          throw DecodeError(offset, "a location is over the limit of 4,096 inlined frames");
        const auto numbers = numbers_in(part, offset);
        if (numbers[1] != 0)
          location.lines.push_back(
              {index_of_id(functions_, numbers[1], "function", offset), numbers[2]});
      });
  return location;
}

PprofReader::Function PprofReader::function(Index index) const {
  const Part& part = functions_[index];
  const auto numbers = numbers_in(file_.read(part.offset, part.size), part.offset);
  return {.name = checked_text(numbers[2], part.offset),
          .system_name = checked_text(numbers[3], part.offset),
          .file = checked_text(numbers[4], part.offset),
          .start_line = numbers[5]};
}

}  // namespace pipex::formats
