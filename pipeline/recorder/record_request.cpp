#include "pipeline/recorder/record_request.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <linux/perf_event.h>
#include <re2/re2.h>
#include <unistd.h>
#include <bit>

#include "formats/perf/attr.h"
#include "formats/text/lines.h"
#include "formats/text/numbers.h"
#include "pipeline/recorder/open_event.h"
#include "pipeline/recorder/perf_defaults.h"
#include "pipeline/recorder/proc_files.h"

namespace pipex::pipeline {
namespace {

[[noreturn]] void refuse_flag_value(std::string_view flag, std::string_view value,
                                    std::string_view wanted) {
  throw std::runtime_error(fmt::format("{}: '{}' is not {}", flag, value, wanted));
}

u64 positive_number(std::string_view flag, std::string_view value) {
  const auto number = formats::parse_number<i64>(value);
  if (number.value_or(0) <= 0) refuse_flag_value(flag, value, "a whole number above 0");
  return static_cast<u64>(*number);
}

// "cycles:u", "context-switches/period=1/". `event` has the rate of the flags.
std::optional<RecordRequest::Event> generic_event(std::string_view text,
                                                  RecordRequest::Event event) {
  std::string name;
  std::string term;
  std::string value;
  std::string levels;
  if (!RE2::FullMatch(text, R"(([a-z-]+)(?:/(period|freq)=(\d+)/|:|$)([uk]*))", &name, &term,
                      &value, &levels))
    return std::nullopt;
  const auto known = formats::generic_event_named(name);
  if (!known || name == "dummy" || name == "bpf-output") return std::nullopt;
  event.name = text;
  event.type = known->type;
  event.config = known->config;
  event.excludes_user = !levels.empty() && levels.find('u') == std::string::npos;
  event.excludes_kernel = !levels.empty() && levels.find('k') == std::string::npos;
  if (!term.empty()) {
    event.period = event.frequency = 0;
    (term == "period" ? event.period : event.frequency) = positive_number(term, value);
  }
  return event;
}

RecordRequest::Event event_with_rate(const PerfFlags& flags) {
  if (flags.has({"freq"}) && flags.has({"count"}))
    throw std::runtime_error("only one of -F and -c can be given");
  RecordRequest::Event event;
  for (const std::string& value : flags.values_of("count"))
    event.period = positive_number("-c", value);
  for (const std::string& value : flags.values_of("freq"))
    event.frequency =
        value == "max" ? RecordRequest::kHighestFrequency : positive_number("-F", value);
  return event;
}

// As in perf, a number of pages or a size, rounded up to a power of two.
u64 buffer_size_of(const std::string& value) {
  u32 number = 0;
  std::string unit;
  if (!RE2::FullMatch(value, R"((\d+)([BKMG]?))", &number, &unit) || number == 0)
    refuse_flag_value("-m", value, "a number of pages, or a size such as 8M");
  const auto page = static_cast<u64>(::getpagesize());
  const u64 bytes =
      unit.empty() ? number * page : u64{number} << 10 * std::string_view("BKMG").find(unit);
  return std::bit_ceil(std::max(bytes, page));
}

std::set<i32> numbers_of(const PerfFlags& flags, const std::string& name) {
  std::set<i32> all;
  for (const std::string& value : flags.values_of(name)) {
    const auto numbers = parse_number_list(value);
    if (!numbers || (name != "cpu" && (numbers->contains(0) || value.find('-') != value.npos)))
      refuse_flag_value("--" + name, value, "a list of numbers");
    all.insert(numbers->begin(), numbers->end());
  }
  return all;
}

bool is_own_flag(const PerfFlags::Flag& flag) {
  const auto is = [&flag](const char* name, const char* values) {
    return flag.name == name && RE2::FullMatch(PerfFlags{{flag}}.values_of(name)[0], values);
  };
  return RE2::FullMatch(flag.name,
                        "all-cpus|call-graph-on|count|cpu|event|freq|no-buildid|no-buildid-cache|"
                        "pid|switch-events|tid") ||
         is("call-graph", user_register_mask() != 0 ? R"(fp|dwarf(,\d+)?)" : "fp") ||
         is("clockid", "(?i)mono|(clock_)?monotonic") || is("mmap-pages", "[^,]*");
}

}  // namespace

std::optional<std::set<i32>> parse_number_list(std::string_view text) {
  constexpr i32 kLongestRange = 65536;
  std::set<i32> numbers;
  for (const std::string_view item : formats::split(text, ",")) {
    const auto dash = item.find('-');
    const auto first = formats::parse_number<i32>(item.substr(0, dash));
    const auto last = formats::parse_number<i32>(item.substr(dash + 1));
    if (!first || !last || *last < *first || *last - *first > kLongestRange) return std::nullopt;
    for (i32 step = 0; step <= *last - *first; ++step) numbers.insert(*first + step);
  }
  return numbers.empty() ? std::nullopt : std::optional(numbers);
}

void require_all_cpus_for_waits(const PerfFlags& flags, Weighing weighing) {
  if (weighs_waits(weighing) && flags.has({"cpu"}) &&
      !std::ranges::includes(numbers_of(flags, "cpu"), online_cpus()))
    throw std::runtime_error(
        fmt::format("--{} needs all CPUs, or a thread that runs on another would seem to sleep; "
                    "use -a or -p in place of -C",
                    name_of(weighing)));
}

RecordRequest::RecordRequest(const PerfFlags& given, Weighing weighing)
    : weighs_waits(pipeline::weighs_waits(weighing)) {
  const PerfFlags flags = with_defaults(given, weighing);
  if (const auto other = std::ranges::find_if_not(flags.given, is_own_flag);
      other != flags.given.end()) {
    needs_perf = fmt::format("`{}`", fmt::join(other->words, " "));
    return;
  }
  const Event rate = event_with_rate(flags);
  for (const std::string& list : flags.values_of("event")) {
    for (const std::string_view text : formats::split(list, ",")) {
      const auto event = generic_event(text, rate);
      if (!event) {
        needs_perf = fmt::format("the event '{}'", list);
        return;
      }
      events.push_back(*event);
    }
  }
  if (events.empty()) events.emplace_back(generic_event("cycles", rate).value()).is_default = true;

  for (const std::string& mode : flags.values_of("call-graph")) {
    constexpr u32 kPerfsDump = 8192;
    const auto comma = mode.find(',');
    const u64 size = mode == "fp" ? 0
                     : comma == std::string::npos
                         ? kPerfsDump
                         : positive_number("--call-graph", mode.substr(comma + 1));
    if (size > kLargestDump) refuse_flag_value("--call-graph", mode, "a size of at most 65528");
    dump_size = static_cast<u32>(formats::align_up(size, 8));
    may_grow_dumps = size > 0 && (comma == std::string::npos || !given.has({"call-graph"}));
  }
  has_switch_records = flags.has({"switch-events"});
  pids = numbers_of(flags, "pid");
  tids = numbers_of(flags, "tid");
  cpus = numbers_of(flags, "cpu");
  is_system_wide = flags.has({"all-cpus", "cpu"}) && !attaches();
  for (const std::string& value : flags.values_of("mmap-pages"))
    buffer_size = buffer_size_of(value);
}

}  // namespace pipex::pipeline
