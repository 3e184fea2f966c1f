#include "cli/program.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/command.h"
#include "cli/help.h"
#include "cli/unsupported_flags.h"
#include "pipeline/recorder/perf_program.h"

namespace pipex::cli {
CommandEntry inject_command();
CommandEntry report_command();
CommandEntry script_command();
CommandEntry export_command();
CommandEntry diff_command();
CommandEntry annotate_command();
CommandEntry record_command();
CommandEntry top_command();
CommandEntry filter_command();
CommandEntry buildid_list_command();
CommandEntry evlist_command();

std::vector<CommandEntry> all_commands() {
  return {record_command(), top_command(),          inject_command(), report_command(),
          script_command(), export_command(),       diff_command(),   annotate_command(),
          filter_command(), buildid_list_command(), evlist_command()};
}

namespace {
int print_text(const std::string& text) {
  pipeline::Descriptor(STDOUT_FILENO, "standard output").write_all(formats::as_bytes(text));
  return exit_code::kDone;
}

int run_command(const CommandEntry& entry, const std::vector<std::string>& words, bool uses_pager) {
  const auto command = entry.make();
  command->options.uses_pager = uses_pager;
  refuse_perfs_other_forms(entry.name, words);
  refuse_perfs_other_flags(entry.name, command->flags);
  try {
    if (!command->flags.parse(command->own_words(words)))
      return print_text(command_help(entry, command->flags, help_width()));
  } catch (const pipeline::ReaderGone&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{} (see `pipex {} --help`)", error.what(), entry.name));
  }
  command->options.complete();
  Job job(command->options);
  try {
    command->execute(job);
  } catch (const pipeline::ReaderGone&) {
    // Whatever was already known to have failed still decides the exit code.
  } catch (const std::runtime_error&) {
    job.say_damage();  // It may be the cause, as when a truncated file lacks its events' names.
    throw;
  }
  return job.finish();
}

int dispatch(std::string_view program, std::vector<std::string> words) {
  const std::vector<std::string> given = words;
  const bool uses_pager = words.empty() || words[0] != "--no-pager";
  if (!uses_pager) words.erase(words.begin());
  if (words.empty()) {
    std::fputs(program_help(help_width()).c_str(), stderr);
    return exit_code::kError;
  }
  if (words[0] == "--version" || words[0] == "version")
    return print_text("pipex " PIPEX_VERSION "\n");
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    if (words.size() == 1) return print_text(program_help(help_width()));
    words = {words[1], "--help"};
  }
  // perf takes this flag before its command.
  const std::ptrdiff_t leading = words[0] == "--buildid-dir"              ? 2
                                 : words[0].starts_with("--buildid-dir=") ? 1
                                                                          : 0;
  if (leading < std::ssize(words))
    std::rotate(words.begin(), words.begin() + leading, words.begin() + leading + 1);
  for (const auto& entry : all_commands()) {
    if (entry.name == words[0])
      return run_command(entry, {words.begin() + 1, words.end()}, uses_pager);
  }
  if (pipeline::base_name_of(program) == "perf") pipeline::PerfProgram().take_over(given);
  if (is_command_of_perf(words[0]))
    throw std::runtime_error(fmt::format("'{0}' is not a command; use `perf {0}`", words[0]));
  throw std::runtime_error(fmt::format("'{}' is not a command (see `pipex --help`)", words[0]));
}
}  // namespace

int run_program(std::string_view program, std::vector<std::string> words) {
  try {
    return dispatch(program, std::move(words));
  } catch (const pipeline::ReaderGone&) {
    return exit_code::kDone;
  } catch (const std::bad_alloc&) {
    pipeline::Messages().say("out of memory; a lower --memory-limit makes pipex use less");
  } catch (const std::system_error& error) {
    // For a thread that cannot start, the standard library gives no more than the error number.
    const bool is_at_limit = error.code() == std::errc::resource_unavailable_try_again;
    pipeline::Messages().say(fmt::format(
        "{}{}", error.what(),
        is_at_limit ? "; for more threads and processes, raise `ulimit -u` or the cgroup's pids.max"
                    : ""));
  } catch (const std::exception& error) {
    pipeline::Messages().say(error.what());
  }
  return exit_code::kError;
}
}  // namespace pipex::cli
