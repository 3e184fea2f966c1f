#include "pipeline/binaries/recorded_host.h"

#include "pipeline/io/this_machine.h"

namespace pipex::pipeline {

RecordedHost::Sameness RecordedHost::sameness() const {
  if (sameness_ != Sameness::not_stated) return sameness_;
  const std::string host = recording_.text_feature(formats::feature::kHostname);
  if (!host.empty()) sameness_ = host == running_host_name() ? Sameness::same : Sameness::another;
  return sameness_;
}

// For a recording made before a reboot or suspend, the computed wall time is too late. So `latest`
// is always a valid bound, and `earliest` is set to unknown when that case is detected.
std::optional<RecordedHost::Span> RecordedHost::span_of(u64 record_time, i64 wall_time) const {
  // File times lag by up to a tick, and clocks run apart by up to a ten-thousandth.
  constexpr i64 kTick = 20'000'000, kDriftDivisor = 10'000, kUsualLead = 5'000'000'000;
  if (record_time == 0) record_time = recording_.origin.first_time;
  if (!is_this_one() || record_time == 0 || record_time >> 62 != 0) return std::nullopt;
  const auto time = static_cast<i64>(record_time);
  if (const u64 offset = recording_.wall_clock_offset_ns(); offset != 0) {
    const auto exact = static_cast<i64>(record_time + offset);
    return Span{exact - kTick, exact + kTick};
  }

  const formats::Attr& attr = recording_.events()[0].attr;
  const bool has_own_clock = attr.has(formats::Attr::Flag::use_clock);
  const i64 clock_now = time_on(has_own_clock ? attr.get(formats::Attr::kClock) : CLOCK_MONOTONIC);
  const i64 now = time_on(CLOCK_REALTIME);
  i64 age = clock_now - time;
  if (clock_now == 0) return std::nullopt;
  // Measuring perf's clock can take milliseconds, and few files are new enough to need it.
  i64 error = has_own_clock ? 0 : kUsualLead + clock_now / kDriftDivisor;
  if (!has_own_clock && !has_measured_ && std::abs(now - age - wall_time) < 2 * error) {
    perf_clock_lead_ = measure_perf_clock_lead();
    has_measured_ = true;
  }
  if (perf_clock_lead_) {
    age += *perf_clock_lead_;
    error = 0;
  }
  error += kTick + std::abs(age) / kDriftDivisor;
  constexpr i64 kUnknown = std::numeric_limits<i64>::min();
  if (age < -error) return Span{kUnknown, now - time_on(CLOCK_BOOTTIME)};
  const i64 written_at = recording_.origin.modified_at_ns;
  if (written_at > 0 && written_at < now - age - error) return Span{kUnknown, written_at};
  return Span{now - age - error, now - age + error};
}

bool RecordedHost::is_after(i64 wall_time, u64 record_time) const {
  const auto span = span_of(record_time, wall_time);
  return span && wall_time > span->latest;
}

bool RecordedHost::is_before(i64 wall_time, u64 record_time) const {
  const auto span = span_of(record_time, wall_time);
  return span && wall_time < span->earliest;
}

}  // namespace pipex::pipeline
