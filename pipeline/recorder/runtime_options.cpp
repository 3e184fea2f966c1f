#include "pipeline/recorder/runtime_options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>
#include <filesystem>

#include "formats/text/lines.h"
#include "formats/text/runtime_names.h"
#include "pipeline/binaries/jit_files.h"
#include "pipeline/io/file_state.h"
#include "pipeline/recorder/perf_program.h"
#include "pipeline/recorder/proc_files.h"

namespace pipex::pipeline {
namespace {

struct Runtime {
  std::string_view name;  // As `managed_runtime_of` gives it.
  const char* programs;   // A pattern for the names of the commands that start it.
  const char *variable, *options;
  const char* advice;
};

// An older Java would not start with an option that it does not know. Its map has only the code
// that is left at exit, so it must not free any and reuse the addresses.
constexpr std::array<Runtime, 3> kRuntimes{{
    {"Node", "node(js)?", "NODE_OPTIONS", "--perf-basic-prof --interpreted-frames-native-stack",
     "start it with `node --perf-basic-prof --interpreted-frames-native-stack`"},
    {"Java", "java|javac", "JAVA_TOOL_OPTIONS",
     "-XX:+IgnoreUnrecognizedVMOptions -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions "
     "-XX:-MethodFlushing -XX:+DumpPerfMapAtExit",
     "run `jcmd PID Compiler.perfmap` while it is being recorded; for whole stacks, start it with "
     "-XX:+PreserveFramePointer"},
    {"Python", R"(python[\d.]*t?)", "PYTHONPERFSUPPORT", "1",
     "start it with `python -X perf`, which needs Python 3.12 or later"},
}};

bool is_script(const std::string& word, bool follows_shell) {
  const std::string path = find_program(word);
  return read_small_file(path).starts_with("#!") ||
         ((follows_shell || word.ends_with(".sh")) && open_regular_file(word) &&
          !read_small_file(word).starts_with("\177ELF"));
}

// The words may be a shell's line, or a launcher's arguments.
bool may_start(const Runtime& runtime, const std::vector<std::string>& command) {
  constexpr std::size_t kMostWords = 200;
  std::size_t count = 0;
  bool follows_shell = false;
  for (const std::string& line : command) {
    std::vector<std::string_view> words = formats::split(line, " \t\n;&|()`'\"");
    if (words.size() > 1) words.emplace_back(line);  // A path may have blanks.
    for (const std::string_view word : words) {
      if (++count > kMostWords) return false;
      if (RE2::FullMatch(base_name_of(word), runtime.programs) ||
          is_script(std::string(word), follows_shell))
        return true;
      if (!word.starts_with('-'))
        follows_shell = RE2::FullMatch(base_name_of(word), "(ba|da|z)?sh");
    }
  }
  return false;
}

// The user's options come last, and so win.
std::optional<std::string> with_options(const Runtime& runtime) {
  const std::string given = environment_value(runtime.variable);
  if (given.empty()) return fmt::format("{}={}", runtime.variable, runtime.options);
  if (runtime.options[0] != '-') return std::nullopt;  // It is a value, and no list.
  return fmt::format("{}={} {}", runtime.variable, runtime.options, given);
}

// A log that the user asked for, as with --prof, has other lines.
bool is_unwanted_log(const std::string& path, i64 since_ns) {
  constexpr i64 kTick = 20'000'000;
  i32 pid = 0;
  return RE2::FullMatch(base_name_of(path), R"(isolate-0x[0-9a-f]+-(\d+)-v8\.log)", &pid) &&
         file_state(path).modified_at_ns > since_ns - kTick &&
         file_state(JitFiles::perf_map_path(pid)).modified_at_ns > since_ns - kTick &&
         RE2::FullMatch(read_small_file(path), R"(((v8-|new,|delete,|heap-).*\n)*.*)");
}

}  // namespace

RuntimeOptions::RuntimeOptions(std::vector<std::string> command)
    : command_(std::move(command)), started_at_ns_(time_on(CLOCK_REALTIME)) {
  for (const Runtime& runtime : kRuntimes) {
    const auto variable = may_start(runtime, command_) ? with_options(runtime) : std::nullopt;
    if (!variable) continue;
    // With its option, Node also opens a log in its working directory, and writes to standard
    // output if it cannot. Only its command line can name another log; "+" is a temporary one.
    const bool is_node = runtime.name == "Node";
    if (!is_node || ::access(".", W_OK) == 0) {
      variables_.push_back(*variable);
      changed_.emplace_back(runtime.variable);
      if (is_node) directories_.insert(".");
    } else if (RE2::FullMatch(base_name_of(command_[0]), runtime.programs)) {
      const auto options = formats::split(runtime.options, " ");
      std::vector<std::string> flags(options.begin(), options.end());
      flags.insert(flags.end(), {"--logfile=+", "--no-logfile-per-isolate"});
      command_.insert(command_.begin() + 1, flags.begin(), flags.end());
      changed_.emplace_back("Node's flags");
    } else {
      leaves_node_alone_ = true;
    }
  }
}

RuntimeOptions::~RuntimeOptions() {
  for (const std::string& directory : directories_) {
    for (const std::string& name : names_in(directory)) {
      const std::string path = fmt::format("{}/{}", directory, name);
      if (name.ends_with("-v8.log") && is_unwanted_log(path, started_at_ns_))
        ::unlink(path.c_str());
    }
  }
}

std::string RuntimeOptions::notice() const {
  std::vector<std::string> parts;
  if (!changed_.empty())
    parts.push_back(
        fmt::format("set {} to get the runtime's function names; --no-runtime-flags turns that off",
                    fmt::join(changed_, ", ")));
  if (leaves_node_alone_)
    parts.emplace_back("for the names of Node's functions, run this in a writable directory");
  return fmt::to_string(fmt::join(parts, "; "));
}

void RuntimeOptions::note_directory_of(i32 pid) {
  constexpr std::size_t kMostDirectories = 4096;
  std::error_code error;
  const std::string directory =
      std::filesystem::read_symlink(fmt::format("/proc/{}/cwd", pid), error);
  if (!error && directories_.size() < kMostDirectories) directories_.insert(directory);
}

bool runs_node(i32 pid) {
  std::error_code error;
  const std::string name =
      std::filesystem::read_symlink(fmt::format("/proc/{}/exe", pid), error).filename();
  return formats::managed_runtime_of(name) == "Node";
}

bool has_jitdump(i32 pid) {
  bool has_one = false;
  for_each_map(pid, [&](const formats::MmapRecord& map) { has_one |= map.announces_jitdump(); });
  return has_one;
}

UniqueFd open_perf_map_of(i32 pid) {
  UniqueFd map = open_regular_file(
      fmt::format("/proc/{}/root{}", pid, JitFiles::perf_map_path(innermost_pid(pid))));
  const auto process = map ? running_process(pid) : std::nullopt;
  if (!process) return {};
  // An earlier process with this PID may have left one.
  const FileState file = file_state(map.get());
  const bool is_own = process->had_started_by(file.modified_at_ns) &&
                      (file.owner == process->user || file.owner == 0 || file.owner == ::geteuid());
  return is_own ? std::move(map) : UniqueFd();
}

std::string advice_on_names(i32 pid) {
  if (open_perf_map_of(pid) || has_jitdump(pid)) return "";
  std::set<std::string_view> mapped;
  for_each_map(pid, [&mapped](const formats::MmapRecord& map) {
    if ((map.protection & formats::MmapRecord::kExecute) != 0)
      mapped.insert(formats::managed_runtime_of(base_name_of(map.path)));
  });
  for (const Runtime& runtime : kRuntimes) {
    if (mapped.contains(runtime.name))
      return fmt::format(
          "process {} is {} with no perf map, so its functions will have no names; {}", pid,
          runtime.name, runtime.advice);
  }
  return "";
}

}  // namespace pipex::pipeline
