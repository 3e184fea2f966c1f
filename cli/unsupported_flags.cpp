#include "cli/unsupported_flags.h"

#include <fmt/core.h>
#include <array>
#include <stdexcept>

#include "formats/bytes.h"
#include "formats/text/lines.h"

namespace pipex::cli {

namespace {
struct Habit {
  std::string_view commands, flags;  // With blanks between them. "j:jit" has a letter.
  std::string_view advice;
};

constexpr std::array kHabits{
    Habit{"inject", "j:jit",
          "it is not needed, since report, script and export read jitdumps themselves"},
    Habit{"inject", "s:sched-stat", "give --off-cpu to report or export, which needs no injection"},
    Habit{"inject", "guest-data vm-time-correlation", "use perf inject, whose result pipex reads"},
    Habit{"inject", "strip", "use `perf inject --itrace --strip`, whose result pipex reads"},
    Habit{"inject report script annotate",
          "itrace insn-trace call-trace call-ret-trace graph-function xed max-blocks guest-code",
          "AUX traces are not decoded; pipex reads what `perf inject --itrace` makes of them"},
    Habit{"inject report annotate", "ignore-vmlinux",
          "give --kallsyms FILE, which takes precedence over any vmlinux"},
    Habit{"report annotate diff", "m:modules",
          "it is not needed, since kernel modules are always symbolized"},
    Habit{"report script annotate", "addr2line",
          "it is not needed, since pipex reads debug data itself"},
    Habit{"report script annotate", "demangle-kernel",
          "it is not needed, since all names are demangled unless --no-demangle is given"},
    Habit{"report annotate", "tui gtk stdio2",
          "for an interactive view, write a page with `pipex export -o FILE.html`"},
    Habit{"report", "T:threads pretty", "use -s tid -n"},
    Habit{"report", "M:disassembler-style asm-raw objdump percent-type prefix prefix-strip source",
          "use `pipex annotate`"},
    Habit{"report", "branch-history total-cycles", "use -b -s symbol_from,symbol_to,cycles"},
    Habit{"report", "disable-order",
          "it is not needed, since ordering is quick and its memory is bounded"},
    Habit{"report", "group-sort-idx", "use --no-group, which sorts each event by itself"},
    Habit{"report", "samples", "`pipex script` prints samples"},
    Habit{"report", "socket-filter",
          "use -s socket, or --cpu with the socket's CPUs, which -I lists"},
    Habit{"report", "show-ref-call-graph", "record each event with its own stacks"},
    Habit{"report script", "switch-on switch-off show-on-off-events",
          "use --time, with the times of those events from `pipex script`"},
    Habit{"report script", "stitch-lbr", "record with --call-graph dwarf for deep stacks"},
    Habit{"script", "a:all-cpus", "use `pipex record -a -o - | pipex script`"},
    Habit{"script", "s:script g:gen-script l:list dlfilter dlarg list-dlfilters",
          "pipex runs no scripts; pipe the output of --format jsonl into your script"},
    Habit{"script", "L:Latency",
          "use perf script, since pipex prints only a tracepoint's own fields"},
    Habit{"script", "debug-mode", "use -v, which counts lost and late events"},
    Habit{"script", "dump-unsorted-raw-trace show-text-poke-events",
          "use -D, which prints every record"},
    Habit{"script", "addr-range", "select with --symbols or --dsos"},
    Habit{"script", "stop-bt", "use --max-stack, or --root with report or export"},
    Habit{"script", "guestmodules guestvmlinux", "use --guestmount or --guestkallsyms"},
    Habit{"annotate diff", "D:dump-raw-trace", "use `pipex report -D`"},
    Habit{"annotate", "l:print-line P:full-paths",
          "lines are always shown, and --no-asm gives each one's share and its file's path"},
    Habit{"annotate", "asm-raw", "use objdump itself for the bytes of instructions"},
    Habit{"annotate", "data-type insn-stat type-stat",
          "pipex does not profile data types; `pipex report --mem-mode` gives data symbols"},
    Habit{"annotate", "group skip-empty", "it shows one event; pick it with -e"},
    Habit{"annotate", "percent-limit", "use --top N"},
    Habit{"annotate", "percent-type show-total-period",
          "shares are of the function's own periods, and -n adds the samples"},
    Habit{"annotate", "skip-missing",
          "it is not needed, since a function that cannot be disassembled is shown as its sampled "
          "addresses"},
    Habit{"annotate", "stdio-color",
          "it prints no colour; `pipex export --source -o FILE.html` does"},
    Habit{"diff", "compute F:formula p:period t:field-separator b:baseline-only order",
          "--format json has the shares and periods of both sides"},
    Habit{"diff", "s:sort",
          "it compares functions; `pipex report A B -s input,KEY` compares by any key"},
    Habit{"diff", "percentage", "shares are always of the selected samples"},
    Habit{"diff", "cycles-hist stream",
          "branch streams are not compared; use `pipex report -b` on each"},
    Habit{"buildid-list", "m:kernel-maps",
          "use perf buildid-list, or `pipex report --mmaps` to list a recording's maps"},
};

bool is_listed(std::string_view list, std::string_view word) {
  return contains(formats::split(list, " "), word);
}
}  // namespace

void refuse_perfs_other_flags(std::string_view command, Flags& flags) {
  for (const Habit& habit : kHabits) {
    if (!is_listed(habit.commands, command)) continue;
    for (const std::string_view flag : formats::split(habit.flags, " ")) {
      const bool has_letter = flag[1] == ':';
      flags.refuse({has_letter ? flag[0] : '\0', std::string(flag.substr(has_letter ? 2 : 0)),
                    std::string(habit.advice)});
    }
  }
}

void refuse_perfs_other_forms(std::string_view command, const std::vector<std::string>& words) {
  if (command != "script" || words.empty() || words[0].starts_with('-')) return;
  const std::string& name = words[words.size() > 1 && is_listed("report record", words[0]) ? 1 : 0];
  for (const auto& [script, ending] :
       {std::pair("flamegraph", "html"), {"stackcollapse", "folded"}, {"gecko", "json"}}) {
    if (name == script)
      throw std::runtime_error(
          fmt::format("pipex runs no scripts; for {}, use `pipex {} -o FILE.{}`", script,
                      words[0] == "report" ? "export" : "record", ending));
  }
  if (is_listed("report record", words[0]))
    throw std::runtime_error(
        "pipex runs no scripts; pipe `pipex script --format jsonl` into your script");
}

bool is_command_of_perf(std::string_view name) {
  return is_listed(
      "archive bench buildid-cache c2c check config daemon data ftrace iostat kallsyms kmem kvm "
      "kwork list lock mem probe sched stat test timechart trace",
      name);
}

}  // namespace pipex::cli
