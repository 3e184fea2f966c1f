#pragma once
#include <boost/test/unit_test.hpp>

#include "test/support/stream_builder.h"

namespace pipex::test {
constexpr u64 kBase = 0x7f0000000000;

struct Outcome {
  int status = 0;
  std::string out, err;
};

// An ELF file on disk, with what a stream needs in order to map it and point into it.
struct Binary {
  std::string path, build_id, build_id_hex;
  u64 code_address = 0, code_offset = 0, code_size = 0;
  std::map<std::string, u64> symbols;

  StreamBuilder::MapFields code(i32 pid = 7, u64 base = kBase) const {
    return {pid, base + code_address, code_size, code_offset, path};
  }
  u64 at(const std::string& symbol, u64 base = kBase) const {
    return base + symbols.at(symbol) + 4;
  }
};

// A fixture: a fresh directory that is the working directory and the home of all that runs in it.
class Workspace {
 public:
  Workspace();
  ~Workspace();

  std::string path(const std::string& name) const { return directory_ + '/' + name; }
  static void write(const std::string& name, const std::string& contents);
  static std::string read(const std::string& name);

  // Runs a bash line, in which `pipex` is the build under test. `input` arrives through a pipe.
  Outcome shell(const std::string& line, const std::string& input = "") const;
  // The same, for a line that must succeed. Returns its output.
  std::string run(const std::string& line, const std::string& input = "") const;
  // "COUNT KEY KEY..." for each row of a flat report, sorted by key and joined with "; ".
  // Addresses become '?'.
  std::string rows(const std::string& stream, const std::string& flags = "-s sym") const;
  // Folded stacks without their commands, joined with "; ".
  std::string stacks(const std::string& stream, const std::string& flags = "") const;

  Binary inspect(const std::string& name) const;
  Binary compile(const std::string& name, const std::string& source,
                 const std::string& command = "gcc -x c -shared -fPIC") const;
  // A shared object with one function on each page.
  Binary library(const std::string& name, const std::vector<std::string>& functions,
                 const std::string& flags = "") const;

 private:
  std::string directory_, previous_directory_;
  mutable unsigned lines_run_ = 0;
};

bool contains(const std::string& text, std::string_view part);
std::size_t occurrences(const std::string& text, std::string_view part);
}  // namespace pipex::test
