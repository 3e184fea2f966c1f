#include "test/support/workspace.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "formats/build_id.h"
#include "formats/text/lines.h"
#include "formats/text/numbers.h"

namespace pipex::test {
namespace fs = std::filesystem;

namespace {
std::string joined(const std::map<std::string, u64>& counts) {
  std::string text;
  for (const auto& [key, count] : counts)
    text += fmt::format("{}{} {}", text.empty() ? "" : "; ", count, key);
  return text;
}
}  // namespace

bool contains(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

std::size_t occurrences(const std::string& text, std::string_view part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

Workspace::Workspace()
    : directory_(fs::temp_directory_path() / "pipex-test-XXXXXX"),
      previous_directory_(fs::current_path()) {
  BOOST_REQUIRE(::mkdtemp(directory_.data()) != nullptr);
  fs::current_path(directory_);
}

Workspace::~Workspace() {
  std::error_code ignored;
  fs::current_path(previous_directory_, ignored);
  fs::remove_all(directory_, ignored);
}

void Workspace::write(const std::string& name, const std::string& contents) {
  std::ofstream(name, std::ios::binary) << contents;
}

std::string Workspace::read(const std::string& name) {
  std::ostringstream contents;
  contents << std::ifstream(name, std::ios::binary).rdbuf();
  return contents.str();
}

Outcome Workspace::shell(const std::string& line, const std::string& input) const {
  write(".input", input);
  // ctest names the folder from which `flag_coverage` learns what was run.
  const char* folder = std::getenv("PIPEX_TEST_CALLS");
  const std::string log =
      folder == nullptr
          ? "/dev/null"
          : fmt::format("{}/{}-{}", folder, fs::path(directory_).filename().string(), ++lines_run_);
  write(".script",
        fmt::format("export HOME='{}' PATH='{}:{}':$PATH PIPEX_TEST_LOG='{}' PERF_PAGER=cat; unset "
                    "DEBUGINFOD_URLS PERF_BUILDID_DIR\n{}\n",
                    directory_, PIPEX_SHIM_DIR, PIPEX_BINARY_DIR, log, line));
  const int status =
      std::system("cat .input | timeout 120 bash -e -o pipefail .script >.out 2>.err");
  // A flag that was only refused has not been seen to work.
  if (folder != nullptr && WEXITSTATUS(status) == 2) fs::remove(log);
  return {WEXITSTATUS(status), read(".out"), read(".err")};
}

std::string Workspace::run(const std::string& line, const std::string& input) const {
  const Outcome outcome = shell(line, input);
  BOOST_REQUIRE_MESSAGE(outcome.status == 0,
                        line << " exited " << outcome.status << ": " << outcome.err);
  return outcome.out;
}

std::string Workspace::rows(const std::string& stream, const std::string& flags) const {
  const std::string report =
      run("pipex report -q --no-children -g none -t $'\\t' -F sample " + flags, stream);
  std::map<std::string, u64> counts;
  for (const auto line : formats::split(report, "\n")) {
    const auto cells = formats::split(line, "\t");
    std::string key;
    for (auto cell : std::span(cells).subspan(1)) {
      if (cell.size() > 4 && cell[0] == '[' && cell.substr(2, 2) == "] ") cell.remove_prefix(4);
      key += fmt::format("{}{}", key.empty() ? "" : " ",
                         cell.starts_with("0x") || cell.starts_with("0000") ? "?" : cell);
    }
    counts[key] += std::stoull(std::string(cells[0]));
  }
  return joined(counts);
}

std::string Workspace::stacks(const std::string& stream, const std::string& flags) const {
  const std::string folded = run("pipex export --format folded " + flags, stream);
  std::map<std::string, u64> counts;
  for (auto line : formats::split(folded, "\n")) {
    line.remove_prefix(line.find(';') + 1);
    counts[std::string(line.substr(0, line.rfind(' ')))] +=
        std::stoull(std::string(line.substr(line.rfind(' '))));
  }
  return joined(counts);
}

Binary Workspace::inspect(const std::string& name) const {
  Binary binary;
  binary.path = path(name);
  const std::string listing = run(fmt::format("readelf -W -l -n -s '{}'", name));
  const auto hex = [](std::string_view text) { return formats::parse_hex(text).value_or(0); };
  for (const auto line : formats::split(listing, "\n")) {
    const auto words = formats::split(line, " \t");
    if (words[0] == "LOAD" && line.find(" E ") != std::string::npos) {
      binary.code_offset = hex(words[1]) / 4096 * 4096;
      binary.code_address = hex(words[2]) / 4096 * 4096;
      binary.code_size = formats::align_up(hex(words[2]) % 4096 + hex(words[4]), 4096);
    } else if (line.find("Build ID:") != std::string::npos) {
      binary.build_id_hex = words.back();
      binary.build_id = formats::as_text(
          formats::BuildId::from_hex(words.back()).value_or(formats::BuildId()).bytes());
    } else if (words.size() >= 8 && words[0].ends_with(':')) {
      binary.symbols[std::string(words[7])] = hex(words[1]);
    }
  }
  return binary;
}

Binary Workspace::compile(const std::string& name, const std::string& source,
                          const std::string& command) const {
  write("source", source);
  run(fmt::format("{} source -o '{}'", command, name));
  return inspect(name);
}

Binary Workspace::library(const std::string& name, const std::vector<std::string>& functions,
                          const std::string& flags) const {
  std::string source;
  for (const auto& function : functions)
    source +=
        fmt::format("__attribute__((aligned(4096))) int {}(int x) {{ return x * 3; }}\n", function);
  return compile(name, source, "gcc -x c -shared -fPIC -Wl,--build-id " + flags);
}
}  // namespace pipex::test
