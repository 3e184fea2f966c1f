#include "cli/values.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <fmt/ranges.h>
#include <cmath>
#include <map>

#include "formats/errors.h"
#include "formats/text/lines.h"
#include "formats/text/numbers.h"
#include "pipeline/io/files.h"

namespace pipex::cli {
using Range = pipeline::Selection::Range;

namespace {
[[noreturn]] void refuse_value(std::string_view text, std::string_view wanted) {
  throw std::runtime_error(fmt::format("'{}' is not {}", text, wanted));
}

u64 parse_with_unit(std::string_view text, const std::map<std::string, u64>& units,
                    std::string_view wanted) {
  const auto digits = std::min(text.find_first_not_of("0123456789."), text.size());
  std::string unit(formats::trimmed(text.substr(digits)));
  for (char& c : unit) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const auto amount = formats::parse_amount(text.substr(0, digits));
  const auto scale = units.find(unit);
  if (!amount || scale == units.end() || *amount * static_cast<double>(scale->second) > 1e18)
    refuse_value(text, wanted);
  return static_cast<u64>(std::llround(*amount * static_cast<double>(scale->second)));
}

// Exact, since a double cannot hold the nanoseconds of a long uptime.
u64 parse_seconds(std::string_view text) {
  const auto point = std::min(text.find('.'), text.size());
  std::string fraction(text.substr(std::min(point + 1, text.size())));
  const bool fits = fraction.size() <= 9;
  fraction.resize(9, '0');
  const auto seconds = formats::parse_number<u64>(text.substr(0, point));
  const auto nanoseconds = formats::parse_number<u64>(fraction);
  if (!fits || !seconds || !nanoseconds || *seconds > 18'000'000'000)
    refuse_value(text, "a time in seconds, as `script` prints it");
  return *seconds * kSecond + *nanoseconds;
}

void add_lines_of(const std::string& path, std::vector<std::string>& items) {
  const formats::UniqueFd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) formats::throw_errno("cannot open " + path);
  formats::LineSplitter lines([&items](std::string_view line) {
    if (!line.empty()) items.emplace_back(line);
  });
  pipeline::for_each_piece(file.get(), [&lines](std::string_view piece) { lines.feed(piece); });
  lines.finish();
}
}  // namespace

u64 parse_count(std::string_view text) {
  const auto count = formats::parse_number<u64>(text);
  if (!count) refuse_value(text, "a whole number");
  return *count;
}

u32 parse_count_from_one_to(u32 most, std::string_view text) {
  const u64 count = parse_count(text);
  if (count < 1 || count > most)
    throw std::runtime_error(fmt::format("{} is not from 1 to {}", text, most));
  return static_cast<u32>(count);
}

double parse_percent(std::string_view text) {
  const auto amount =
      formats::parse_amount(text.ends_with('%') ? text.substr(0, text.size() - 1) : text);
  if (!amount) refuse_value(text, "a number of zero or more");
  return *amount;
}

double parse_share(std::string_view text) {
  const double percent = parse_percent(text);
  if (percent > 100) refuse_value(text, "a percentage from 0 to 100");
  return percent;
}

u64 parse_size(std::string_view text) {
  std::map<std::string, u64> units{{"", 1}, {"b", 1}};
  u64 scale = 1;
  for (const std::string letter : {"k", "m", "g", "t"})
    units[letter] = units[letter + "b"] = units[letter + "ib"] = scale *= 1024;
  return parse_with_unit(text, units, "a size such as 64M or 1GiB");
}

u64 parse_duration(std::string_view text, u64 usual_unit) {
  constexpr std::string_view kWanted = "a duration such as 500ms, 10s or 5m";
  const u64 duration = parse_with_unit(text,
                                       {{"ns", 1},
                                        {"us", 1000},
                                        {"ms", 1'000'000},
                                        {"", usual_unit},
                                        {"s", kSecond},
                                        {"m", 60 * kSecond},
                                        {"min", 60 * kSecond},
                                        {"h", 3600 * kSecond},
                                        {"d", 86400 * kSecond}},
                                       kWanted);
  if (duration == 0) refuse_value(text, kWanted);
  return duration;
}

std::vector<std::string> parse_list(std::string_view text) {
  std::vector<std::string> items;
  int depth = 0;
  for (std::size_t at = 0, start = 0; at <= text.size(); ++at) {
    if (at < text.size()) {
      const bool is_operator =
          text.substr(0, at).ends_with("operator") || text.substr(0, at).ends_with("operator<");
      if (text[at] == '(' || (text[at] == '<' && !is_operator)) ++depth;
      if ((text[at] == ')' || text[at] == '>') && depth > 0) --depth;
      if (text[at] != ',' || depth > 0) continue;
    }
    const auto item = formats::trimmed(text.substr(start, at - start));
    start = at + 1;
    if (item.starts_with("file://")) {
      add_lines_of(std::string(item.substr(7)), items);
    } else if (!item.empty()) {
      items.emplace_back(item);
    }
  }
  if (items.empty()) throw std::runtime_error("the list is empty");
  return items;
}

std::vector<Range> parse_cpus(std::string_view text) {
  std::vector<Range> ranges;
  for (const std::string& item : parse_list(text)) {
    const auto dash = item.find('-');
    ranges.push_back({parse_count(item.substr(0, dash)), parse_count(item.substr(dash + 1))});
    if (ranges.back().first > ranges.back().last) refuse_value(item, "a range from low to high");
  }
  return ranges;
}

std::vector<Range> parse_times(std::string_view text) {
  std::vector<Range> ranges;
  const std::size_t sign = text.find('+') != std::string_view::npos ? 1 : 0;
  const auto time_of = [text, sign](std::string_view number) {
    if (sign != 0 && !number.starts_with('+'))
      refuse_value(text, "a range with + before each of its times, as in +1.5,+2");
    return parse_seconds(number.substr(sign));
  };
  for (const auto item : formats::split(text, " ")) {
    const auto comma = std::min(item.find(','), item.size());
    Range& range = ranges.emplace_back();
    if (comma > 0) range.first = time_of(item.substr(0, comma));
    if (comma + 1 < item.size()) range.last = time_of(item.substr(comma + 1));
    if (range.first > range.last) refuse_value(item, "a range from low to high");
  }
  if (ranges.empty()) refuse_value(text, "START,STOP");
  return ranges;
}

std::vector<Range> parse_time_shares(std::string_view text) {
  std::vector<Range> ranges;
  for (const auto item : formats::split(text, ", ")) {
    const std::size_t mark = std::min(item.find_first_of("/-"), item.size());
    const auto share_of = [item](std::string_view part) {
      if (!part.ends_with('%'))
        refuse_value(item, "a slice such as 10%/2, or a range such as 0%-10%");
      return static_cast<u64>(
          std::llround(parse_share(part) / 100 * pipeline::Selection::kWholeTime));
    };
    Range range{0, share_of(item.substr(0, mark))};
    if (mark < item.size() && item[mark] == '-') {
      range = {range.last, share_of(item.substr(mark + 1))};
    } else if (mark < item.size()) {
      const u64 slice = parse_count(item.substr(mark + 1));
      if (slice == 0 || range.last == 0 || slice > pipeline::Selection::kWholeTime / range.last)
        refuse_value(item, "a slice within 100%");
      range = {(slice - 1) * range.last, slice * range.last};
    }
    if (range.first >= range.last) refuse_value(item, "a range from low to high");
    ranges.push_back(range);
  }
  return ranges;
}

std::size_t parse_choice(std::string_view text, std::initializer_list<std::string_view> choices) {
  const auto* found = std::ranges::find(choices, text);
  if (found == choices.end())
    refuse_value(text,
                 fmt::format("{} or {}", fmt::join(choices.begin(), std::prev(choices.end()), ", "),
                             *std::prev(choices.end())));
  return static_cast<std::size_t>(found - choices.begin());
}

std::string existing_path(const std::string& path) {
  if (::access(path.c_str(), R_OK) != 0) formats::throw_errno("cannot read " + path);
  return path;
}
}  // namespace pipex::cli
