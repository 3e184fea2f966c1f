#include "cli/record_arguments.h"

#include <fmt/core.h>
#include <algorithm>

#include "formats/text/lines.h"

namespace pipex::cli {

namespace {
// perf's flags that have a letter, take the next word, or bear on what pipex adds. After the name,
// "=" says that it takes a value, and "?" that one may be attached.
constexpr std::string_view kPerfFlags =
    "a:all-cpus b:branch-any B:no-buildid c:count= C:cpu= d:data D:delay= e:event= F:freq= "
    "g:call-graph-on G:cgroup= I:intr-regs? i:no-inherit j:branch-filter= k:clockid= "
    "m:mmap-pages= N:no-buildid-cache n:no-samples P:period p:pid= R:raw-samples r:realtime= "
    "S:snapshot? s:stat t:tid= T:timestamp u:uid= v:verbose W:weight affinity= call-graph= "
    "clang-opt= clang-path= control= filter= max-size= mmap-flush= no-buffering "
    "num-thread-synthesize= off-cpu-thresh= pfm-events= proc-map-timeout= setup-filter= "
    "switch-events switch-max-files= switch-output-event= synth= vmlinux= aio? dry-run kcore "
    "overwrite switch-output? tail-synthesize threads? timestamp-filename";

using Takes = Flag::Takes;

std::vector<Flag> known_flags() {
  std::vector<Flag> flags;
  for (std::string_view word : formats::split(kPerfFlags, " ")) {
    Flag& flag = flags.emplace_back();
    if (word[1] == ':') flag.letter = word[0];
    word.remove_prefix(word[1] == ':' ? 2 : 0);
    if (word.back() == '=') flag.takes = Takes::value;
    if (word.back() == '?') flag.takes = Takes::attached_value;
    flag.name = word.substr(0, word.find_first_of("=?"));
  }
  return flags;
}

class LineSorter {
 public:
  LineSorter(const std::vector<std::string>& words, const Flags& own, RecordArguments& line)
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
    const auto own = std::ranges::find(own_, name, &Flag::name);
    if (own != own_.end() || name == "help")
      return add(line_.own_words, word,
                 !has_value && own != own_.end() && own->takes == Takes::value);
    for (const std::string_view selection : {"comms", "dsos", "symbols", "time"}) {
      if (name == selection)
        throw std::runtime_error(fmt::format(
            "--{} selects from a recording; give it to report, export or filter", name));
    }
    auto known = std::ranges::find(known_, name, &Flag::name);
    if (known == known_.end())
      known = std::ranges::find_if(known_, [&name](const Flag& flag) {
        return flag.letter != 'g' && flag.name.starts_with(name);
      });
    line_.perf.given.push_back({known != known_.end() ? known->name : name, {}});
    add(line_.perf.given.back().words, word,
        !has_value && known != known_.end() && known->takes == Takes::value);
  }

  void take_letters(const std::string& word) {
    for (std::size_t at = 1; at < word.size(); ++at) {
      const auto own = std::ranges::find(own_, word[at], &Flag::letter);
      const auto known = std::ranges::find(known_, word[at], &Flag::letter);
      const bool is_own = own != own_.end() || word[at] == 'h';
      if (!is_own && known == known_.end())
        throw std::runtime_error(
            fmt::format("-{} is not a flag of this command, or of perf record", word[at]));
      const Takes takes = own != own_.end() ? own->takes : is_own ? Takes::nothing : known->takes;
      const bool takes_rest = takes != Takes::nothing;
      if (!is_own) line_.perf.given.push_back({known->name, {}});
      add(is_own ? line_.own_words : line_.perf.given.back().words,
          '-' + word.substr(at, takes_rest ? word.size() : 1),
          takes == Takes::value && at + 1 == word.size());
      if (takes_rest) return;
    }
  }

  const std::vector<std::string>& words_;
  const std::vector<Flag>& own_;
  const std::vector<Flag> known_ = known_flags();
  RecordArguments& line_;
  std::size_t at_ = 0;
};
}  // namespace

RecordArguments::RecordArguments(const std::vector<std::string>& words, const Flags& own) {
  LineSorter(words, own, *this).sort();
  for (const std::string_view name :
       {"aio", "dry-run", "kcore", "overwrite", "snapshot", "switch-max-files", "switch-output",
        "switch-output-event", "tail-synthesize", "threads", "timestamp-filename"}) {
    if (perf.has({name}) || (name == "overwrite" && perf.has_event("[/,]overwrite")))
      throw std::runtime_error(
          fmt::format("perf's --{} does not work through a pipe; use perf record itself{}", name,
                      name.starts_with("switch") ? ", or --every" : ""));
  }
}

}  // namespace pipex::cli
