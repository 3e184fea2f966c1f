#include "stages/commands/perf_flags.h"

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>
#include <algorithm>
#include <bit>

#include "formats/text/lines.h"

namespace pipex::commands {

namespace {
// perf's flags that have a letter, take the next word, or bear on what pipex adds. After the name,
// "=" says that it takes a value, and "?" that one may be attached.
constexpr std::string_view kPerfFlags =
    "a:all-cpus b:branch-any B:no-buildid c:count= C:cpu= d:data D:delay= e:event= F:freq= "
    "g:call-graph-on G:cgroup= I:intr-regs? i:no-inherit j:branch-filter= k:clockid= "
    "m:mmap-pages= N:no-buildid-cache n:no-samples P:period p:pid= R:raw-samples r:realtime= "
    "S:snapshot? s:stat t:tid= T:timestamp u:uid= v:verbose W:weight affinity= call-graph= "
    "clang-opt= clang-path= control= filter= max-size= mmap-flush= no-buffering "
    "num-thread-synthesize= off-cpu-thresh= proc-map-timeout= setup-filter= switch-events "
    "switch-max-files= switch-output-event= synth= vmlinux= dry-run kcore switch-output? "
    "threads? timestamp-filename";

struct KnownFlag {
  char letter = 0;
  std::string name;
  char takes = 0;
};

std::vector<KnownFlag> known_flags() {
  std::vector<KnownFlag> flags;
  for (std::string_view word : formats::split(kPerfFlags, " ")) {
    KnownFlag& flag = flags.emplace_back();
    if (word[1] == ':') flag.letter = word[0];
    word.remove_prefix(word[1] == ':' ? 2 : 0);
    if (word.back() == '=' || word.back() == '?') flag.takes = word.back();
    flag.name = word.substr(0, word.size() - (flag.takes != 0 ? 1 : 0));
  }
  return flags;
}

class LineSorter {
 public:
  LineSorter(const std::vector<std::string>& words, const Flags& own, RecordLine& line)
      : words_(words), own_(own.all()), line_(line) {}

  void sort() {
    while (at_ < words_.size() && words_[at_].size() > 1 && words_[at_][0] == '-') {
      const std::string& word = words_[at_++];
      if (word == "--") break;
      word[1] == '-' ? take_long(word) : take_letters(word);
    }
    line_.command.assign(words_.begin() + static_cast<std::ptrdiff_t>(at_), words_.end());
  }

 private:
  void add(std::vector<std::string>& to, const std::string& word, bool takes_next) {
    to.push_back(word);
    if (takes_next && at_ == words_.size()) throw std::runtime_error(word + " needs a value");
    if (takes_next) to.push_back(words_[at_++]);
  }

  void take_long(const std::string& word) {
    const std::string name = word.substr(2, word.find('=') - 2);
    const bool has_value = word.find('=') != std::string::npos;
    const auto own = std::ranges::find(own_, name, &commands::Flag::name);
    if (own != own_.end() || name == "help")
      return add(line_.own_words, word,
                 !has_value && own != own_.end() && own->takes == commands::Flag::Takes::value);
    for (const std::string_view selection : {"comms", "dsos", "symbols", "time"}) {
      if (name == selection)
        throw std::runtime_error(fmt::format(
            "--{} selects from a recording; give it to report, export or filter", name));
    }
    auto known = std::ranges::find(known_, name, &KnownFlag::name);
    if (known == known_.end())
      known = std::ranges::find_if(known_, [&name](const KnownFlag& flag) {
        return flag.letter != 'g' && flag.name.starts_with(name);
      });
    line_.perf.given.push_back({known != known_.end() ? known->name : name, {}});
    add(line_.perf.given.back().words, word,
        !has_value && known != known_.end() && known->takes == '=');
  }

  void take_letters(const std::string& word) {
    for (std::size_t at = 1; at < word.size(); ++at) {
      const auto own = std::ranges::find(own_, word[at], &commands::Flag::letter);
      const auto known = std::ranges::find(known_, word[at], &KnownFlag::letter);
      const bool is_own = own != own_.end() || word[at] == 'h';
      if (!is_own && known == known_.end())
        throw std::runtime_error(
            fmt::format("-{} is not a flag of this command, or of perf record", word[at]));
      const bool takes_value = is_own
                                   ? own != own_.end() && own->takes == commands::Flag::Takes::value
                                   : known->takes == '=';
      const bool takes_rest =
          is_own ? own != own_.end() && own->takes != commands::Flag::Takes::nothing
                 : known->takes != 0;
      if (!is_own) line_.perf.given.push_back({known->name, {}});
      add(is_own ? line_.own_words : line_.perf.given.back().words,
          '-' + word.substr(at, takes_rest ? word.size() : 1),
          takes_value && at + 1 == word.size());
      if (takes_rest) return;
    }
  }

  const std::vector<std::string>& words_;
  const std::vector<commands::Flag>& own_;
  const std::vector<KnownFlag> known_ = known_flags();
  RecordLine& line_;
  std::size_t at_ = 0;
};

// Stack dumps fill perf's usual 512 KiB in a few milliseconds. Zero if no more may be locked.
u64 buffer_mib() {
  constexpr u64 kForEachCpu = 32 * kMiB, kForAll = 256 * kMiB;
  rlimit lockable{};
  ::getrlimit(RLIMIT_MEMLOCK, &lockable);
  const u64 room = ::geteuid() == 0 ? kForAll : std::min<u64>(lockable.rlim_cur, kForAll);
  return std::bit_floor(std::min(kForEachCpu, room / static_cast<u64>(std::max(
                                                         1L, ::sysconf(_SC_NPROCESSORS_CONF)))) /
                        kMiB);
}
}  // namespace

void PerfFlags::add(const std::string& name, std::optional<std::string> value) {
  given.push_back({name, {name == "call-graph-on" ? "-g" : "--" + name}});
  if (value) given.back().words.push_back(std::move(*value));
}

bool PerfFlags::has(std::initializer_list<std::string_view> names) const {
  return std::ranges::find_first_of(given, names, {}, &Flag::name) != given.end();
}

std::vector<std::string> PerfFlags::with_defaults(pipeline::Weighing weighing) const {
  std::vector<std::string> words;
  for (const Flag& flag : given) words.insert(words.end(), flag.words.begin(), flag.words.end());
  const bool samples_switches = std::ranges::any_of(words, [](const std::string& word) {
    return word.find("sched_switch") != std::string::npos ||
           word.find("context-switches/period=1/") != std::string::npos;
  });
  const auto add_words = [&words](std::initializer_list<std::string> more) {
    words.insert(words.end(), more);
  };
  const bool weighs_waits = weighing != pipeline::Weighing::periods;
  const bool samples_others = std::ranges::any_of(given, [](const Flag& flag) {
    return flag.name == "event" && flag.words.back().find("switch") == std::string::npos;
  });
  if (weighs_waits && !samples_others) add_words({"-e", "cpu-clock"});
  if (weighs_waits && !samples_switches) add_words({"-e", "context-switches/period=1/"});
  if (weighs_waits && !has({"switch-events"})) add_words({"--switch-events"});
  // A rate would make perf skip hits of a tracepoint. An odd one keeps out of step with timers.
  const bool has_tracepoint = std::ranges::any_of(given, [](const Flag& flag) {
    const std::string& events = flag.words.back();
    return flag.name == "event" &&
           events.find(':') < events.size() - std::min<std::size_t>(events.size(), 5);
  });
  if (!has({"freq", "count"}) && !has_tracepoint) add_words({"-F", "999"});
  if (!has({"call-graph", "call-graph-on", "branch-any", "branch-filter"}))
    add_words({"--call-graph", weighs_waits || has({"all-cpus"}) ? "dwarf,8192" : "dwarf,16384"});
  if (!has({"clockid"})) add_words({"-k", "mono"});
  if (const u64 mib = buffer_mib(); mib > 0 && !has({"mmap-pages"}))
    add_words({"-m", fmt::format("{}M", mib)});
  return words;
}

RecordLine::RecordLine(const std::vector<std::string>& words, const Flags& own) {
  LineSorter(words, own, *this).sort();
  for (const std::string_view name : {"dry-run", "kcore", "switch-max-files", "switch-output",
                                      "switch-output-event", "threads", "timestamp-filename"}) {
    if (perf.has({name}))
      throw std::runtime_error(
          fmt::format("perf's --{} does not work through a pipe; use perf record itself{}", name,
                      name.starts_with("switch") ? ", or --every" : ""));
  }
}

}  // namespace pipex::commands
