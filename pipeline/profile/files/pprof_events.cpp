#include "pipeline/profile/files/pprof_events.h"

#include <array>

#include "formats/errors.h"
#include "formats/text/numbers.h"
#include "pipeline/profile/common_event.h"

namespace pipex::pipeline {

using formats::PprofReader;

namespace {
constexpr std::string_view kFractionUnit = "1e-";  // With the number of decimals.

// Zero for a unit that is no time.
u64 nanoseconds_in(std::string_view unit) {
  constexpr std::array<std::pair<std::string_view, u64>, 7> kUnits{{{"nanosecond", 1},
                                                                    {"ns", 1},
                                                                    {"microsecond", 1'000},
                                                                    {"us", 1'000},
                                                                    {"millisecond", 1'000'000},
                                                                    {"ms", 1'000'000},
                                                                    {"second", kSecond}}};
  for (const auto& [name, size] : kUnits) {
    if (unit == name || unit == std::string(name) + 's') return size;
  }
  return 0;
}

u64 checked_product(i64 value, u64 factor) {
  u64 product = 0;
  if (value < 0)
    throw formats::UnusableFile(
        "it has negative values, so it may be the difference of two profiles; give both profiles "
        "to `pipex diff`");
  if (__builtin_mul_overflow(static_cast<u64>(value), factor, &product))
    throw formats::UnusableFile("a weight is more than 64 bits can hold");
  return product;
}

void read_comments(const PprofReader& reader, Profile& profile) {
  for (const PprofReader::Index index : reader.header().comments) {
    const std::string comment = reader.text(index);
    Quality& quality = profile.quality;
    for (const auto& [start, count] : {std::pair(pprof_comment::kLost, &quality.lost_samples),
                                       {pprof_comment::kKept, &quality.kept_samples},
                                       {pprof_comment::kCut, &quality.cut_stacks}}) {
      if (comment.starts_with(start))
        *count = formats::parse_number<u64>(comment.substr(start.size())).value_or(0);
    }
    quality.is_damaged |= comment == pprof_comment::kDamaged;
    quality.was_throttled |= comment == pprof_comment::kThrottled;
    if (comment.starts_with(pprof_comment::kEvent) && profile.events[0].name == "cpu")
      profile.events[0].name = comment.substr(pprof_comment::kEvent.size());
    if (comment == pprof_comment::kEstimated) profile.events[0].has_counts = false;
  }
}
}  // namespace

std::pair<std::string, std::string> pprof_type_of(const ProfileEvent& event) {
  const std::string name = event.name.empty() ? "events" : event.name;
  if (event.counts_nanoseconds)
    return {are_alike(event, {.name = "cpu", .counts_nanoseconds = true}) ? "cpu" : name,
            "nanoseconds"};
  if (event.decimals > 0)
    return {name, std::string(kFractionUnit) + std::to_string(event.decimals)};
  return {name, event.unit.empty() ? "count" : event.unit};
}

PprofEvents::PprofEvents(const PprofReader& reader, Profile& profile) {
  const PprofReader::Header& header = reader.header();
  const std::size_t types = header.sample_types.size();
  std::optional<std::size_t> first;
  for (std::size_t value = 0; value < types; ++value) {
    const std::string name = reader.text(header.sample_types[value].type);
    if (!count_ && (name == "samples" || name == "sample")) {
      count_ = value;
    } else if (!first || header.sample_types[*first].type != header.default_sample_type) {
      first = value;
    }
  }
  add_event(reader, first.value_or(0), profile);
  profile.events[0].is_default = true;
  for (std::size_t value = 0; first && value < types; ++value) {
    if (value != first && value != count_) add_event(reader, value, profile);
  }
  profile.totals.resize(sources_.size());
  weights_.resize(sources_.size());
  read_comments(reader, profile);
  profile.times.cover({0, header.duration_ns});
  profile.wall_clock_offset_ns = header.start_ns;
}

void PprofEvents::add_event(const PprofReader& reader, std::size_t value, Profile& profile) {
  constexpr std::size_t kLongestName = 256;
  const auto short_text = [&reader](PprofReader::Index index) {
    return reader.text(index).substr(0, kLongestName);
  };
  const PprofReader::Header& header = reader.header();
  const std::string period_name = short_text(header.period_type.type);
  const u64 period =
      header.period > 0 && !period_name.empty() ? static_cast<u64>(header.period) : 0;
  // Where there are only counts, the period says what a sample stands for.
  const bool is_by_period = value == count_ && period > 0;
  const PprofReader::ValueType type =
      is_by_period ? header.period_type : header.sample_types[value];
  const std::string unit = short_text(type.unit);
  ProfileEvent event{.name = short_text(type.type),
                     .counts_nanoseconds = nanoseconds_in(unit) != 0,
                     .leader = static_cast<u32>(sources_.size())};
  Source source{
      value, value,
      checked_product(is_by_period ? header.period : 1, std::max<u64>(nanoseconds_in(unit), 1))};
  if (!count_ && event.counts_nanoseconds && event.name == period_name)
    source.period = checked_product(static_cast<i64>(period),
                                    nanoseconds_in(short_text(header.period_type.unit)));
  // A heap profile samples once in so many bytes, and has each count of objects before their bytes.
  if (!count_ && period > 1 && short_text(header.period_type.unit) == "bytes") {
    source.sampled = unit == "count" ? value + 1 : value;
    if (source.sampled < header.sample_types.size() &&
        short_text(header.sample_types[source.sampled].unit) == "bytes")
      source.period = period;
  }
  // A mutex or block profile samples one in so many contentions, and scales their count up.
  for (std::size_t at = 0; !count_ && at < header.sample_types.size(); ++at) {
    if (period_name == "contentions" && short_text(header.sample_types[at].type) == period_name)
      std::tie(source.sampled, source.period) =
          std::pair(at, checked_product(header.period, source.factor));
  }
  event.has_counts = count_ || source.period != 0;
  if (event.is_unnamed() && unit.starts_with(kFractionUnit)) {
    event.decimals =
        std::min(formats::parse_number<u8>(unit.substr(kFractionUnit.size())).value_or(0),
                 formats::Decimal::kMostPlaces);
  } else if (!event.counts_nanoseconds && unit != "count") {
    event.unit = unit;
  }
  sources_.push_back(source);
  profile.events.push_back(std::move(event));
}

std::span<const Weight> PprofEvents::weights_of(std::span<const i64> values) {
  for (std::size_t event = 0; event < sources_.size(); ++event) {
    const Source& source = sources_[event];
    const u64 period = checked_product(values[source.value], source.factor);
    const u64 count = source.period != 0
                          ? checked_product(values[source.sampled], source.factor) / source.period
                          : checked_product(values[count_.value_or(source.value)], 1);
    weights_[event] = {std::max<u64>(count, period > 0 ? 1 : 0), period};
  }
  return weights_;
}

}  // namespace pipex::pipeline
