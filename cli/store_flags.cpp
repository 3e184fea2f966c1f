#include "cli/store_flags.h"

#include <fmt/core.h>
#include <re2/re2.h>
#include <chrono>
#include <ctime>

#include "cli/values.h"

namespace pipex::cli {

u64 parse_moment(const std::string& text) {
  const auto now = static_cast<u64>(std::time(nullptr));
  if (RE2::FullMatch(text, R"([\d.]+(s|m|min|h|d))"))
    return now - std::min(now, parse_duration(text) / kSecond);
  if (u64 seconds = 0; RE2::FullMatch(text, R"(@(\d+))", &seconds)) return seconds;
  for (const char* format : {"%FT%T", "%F %T", "%FT%R", "%F %R", "%F"}) {
    std::tm parts{};
    parts.tm_isdst = -1;
    const char* end = ::strptime(text.c_str(), format, &parts);
    if (end == nullptr || (*end != '\0' && std::string_view(end) != "Z")) continue;
    // The C library would take February 30 for a day in March.
    if (!(std::chrono::year(parts.tm_year + 1900) / (parts.tm_mon + 1) / parts.tm_mday).ok())
      throw std::runtime_error(fmt::format("'{}' names a day that its month does not have", text));
    return static_cast<u64>(
        std::max<std::time_t>(*end == 'Z' ? ::timegm(&parts) : std::mktime(&parts), 0));
  }
  throw std::runtime_error(
      fmt::format("'{}' is neither a duration before now, such as 30m, 1h or 7d, nor a time, such "
                  "as 2026-03-01T12:00",
                  text));
}

void add_window_time_flags(Flags& flags, pipeline::WindowFilter& filter) {
  flags.add_value(0, "since", "WHEN",
                  "from ClickHouse, only windows that start at or after this, such as 1h (ago) or "
                  "2026-03-01T12:00",
                  parsed_into(filter.since, parse_moment));
  flags.add_value(0, "until", "WHEN", "from ClickHouse, only windows that start before this",
                  parsed_into(filter.until, parse_moment));
}

void add_queue_flags(Flags& flags, std::optional<pipeline::WindowQueue::Options>& queue) {
  const auto given = [&queue]() -> pipeline::WindowQueue::Options& {
    return queue ? *queue : queue.emplace();
  };
  flags.add_value(0, "queue-dir", "DIR",
                  "where windows wait for ClickHouse (default: ~/.local/state/pipex/queue)",
                  [given](const std::string& value) { given().directory = value; });
  flags.add_value(0, "queue-limit", "SIZE",
                  "drop the oldest waiting windows beyond this size (default: 1G)",
                  [given](const std::string& value) { given().most_bytes = parse_size(value); });
}

pipeline::WindowFilter filter_for(const pipeline::StoreUrl& url, pipeline::WindowFilter filter,
                                  const pipeline::Selection& selection) {
  std::map<std::string, pipeline::Selection::Names> of_url;
  for (const auto& [key, value] : url.query) {
    if (key == "since") {
      filter.since = std::max(filter.since.value_or(0), parse_moment(value));
    } else if (key == "until") {
      filter.until = std::min(filter.until.value_or(~u64{0}), parse_moment(value));
    } else {
      of_url[key].insert(value);
    }
  }
  filter.labels.assign(of_url.begin(), of_url.end());
  filter.labels.insert(filter.labels.end(), selection.labels.begin(), selection.labels.end());
  return filter;
}

}  // namespace pipex::cli
