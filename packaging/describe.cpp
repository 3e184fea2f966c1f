// Writes the man page and the bash and zsh completions into the directory that it is given.
#include <fmt/core.h>

#include <fstream>

#include "cli/command.h"

namespace {
using pipex::cli::all_commands;
using pipex::cli::Flag;

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char c : text)
    result += special.find(c) != std::string_view::npos ? std::string{'\\', c} : std::string{c};
  return result;
}

std::vector<Flag> documented_flags(const pipex::cli::CommandEntry& entry) {
  std::vector<Flag> flags = entry.make()->flags.all();
  std::erase_if(flags, [](const Flag& flag) { return flag.help.empty(); });
  return flags;
}

std::string man_page() {
  std::string text =
      ".TH PIPEX 1\n.SH NAME\npipex \\- a fast streaming processor for Linux perf data\n.SH "
      "SYNOPSIS\n.B pipex\n.I COMMAND\n[\\fIFLAGS\\fR]\n.SH COMMANDS\n";
  for (const auto& entry : all_commands()) {
    const auto command = entry.make();
    std::string operands;
    for (const Flag& operand : command->flags.operands()) operands += ' ' + operand.name;
    text += fmt::format(".SS pipex {}{}\n{}.\n.PP\n.nf\n{}\n.fi\n", entry.name, operands,
                        entry.summary, escaped(entry.examples, "-"));
    for (const auto& [heading, flags] : command->flags.by_group()) {
      text += fmt::format(".PP\n.I {}\n", heading);
      for (const Flag* flag : flags) {
        const auto names = fmt::format(
            "{}--{}", flag->letter != 0 ? fmt::format("-{}, ", flag->letter) : "", flag->name);
        text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n\\&{}\n", escaped(names, "-"),
                            flag->value_name, escaped(flag->help, "-"));
      }
    }
  }
  return text +
         ".SH EXIT STATUS\n.TP\n0\nDone.\n.TP\n1\nA gate failed; the result is still "
         "written.\n.TP\n2\nWrong usage, input that is not perf data, or an I/O "
         "error.\n.TP\n3\nDamaged input; all before the damage is processed.\n"
         ".SH ENVIRONMENT\nDEBUGINFOD_URLS, NO_COLOR, PERF_BUILDID_DIR and TMPDIR have their usual "
         "meanings. PIPEX_PERF names the perf to run.\n.SH SEE ALSO\n.BR perf\\-record (1)\n";
}

std::string bash_completion() {
  std::string names;
  std::string cases;
  for (const auto& entry : all_commands()) {
    names += fmt::format("{} ", entry.name);
    cases += fmt::format("    {}) words='--help", entry.name);
    for (const Flag& flag : documented_flags(entry)) cases += " --" + flag.name;
    cases += "' ;;\n";
  }
  return fmt::format(R"(# shellcheck shell=bash
_pipex() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} words=
  case ${{COMP_WORDS[1]}} in
{}  esac
  if ((COMP_CWORD == 1)); then words='{}--help --version'; elif [[ $current != -* ]]; then words=; fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _pipex pipex
)",
                     cases, names);
}

std::string zsh_completion() {
  std::string names;
  std::string cases;
  for (const auto& entry : all_commands()) {
    names += fmt::format(" \"{}:{}\"", entry.name, entry.summary);
    cases += fmt::format("  {}) _arguments '*:file:_files'", entry.name);
    for (const Flag& flag : documented_flags(entry)) {
      const bool has_value = flag.takes == Flag::Takes::value || flag.takes == Flag::Takes::values;
      cases += fmt::format(" \\\n    \"--{}{}[{}]{}\"", flag.name, has_value ? "=" : "",
                           escaped(flag.help, "[]\""), has_value ? ":value:_files" : "");
    }
    cases += " ;;\n";
  }
  return fmt::format(
      "#compdef pipex\nlocal -a names=({})\nif ((CURRENT == 2)); then _describe command names; "
      "return; fi\nshift words; ((CURRENT--))\ncase $words[1] in\n{}esac\n",
      names, cases);
}
}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  for (const auto& [name, text] : {std::pair("pipex.1", man_page()),
                                   {"pipex", bash_completion()},
                                   {"_pipex", zsh_completion()}}) {
    if (!(std::ofstream(fmt::format("{}/{}", argv[1], name)) << text << std::flush)) return 1;
  }
  return 0;
}
