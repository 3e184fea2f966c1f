#pragma once

#include <random>

#include "test/support/workspace.h"

namespace pipex::test {

// A seeded recording with all that decides how a sample is named: forks, execs and exits, maps over
// maps, modules, generated code, late build IDs, odd callchains, and records out of order.
// It is read with `--symfs . --kallsyms kallsyms`.
class RandomHistory {
 public:
  enum class Stacks : u8 { callchains, dumps };

  // Writes the files that any history names.
  static std::vector<Binary> write_files(const Workspace& workspace);
  RandomHistory(const std::vector<Binary>& libraries, unsigned seed, int steps, Stacks stacks);

  StreamBuilder stream;

 private:
  u64 below(u64 limit) { return random_() % limit; }
  i32 any_pid() { return static_cast<i32>(4'000'001 + below(5)); }
  u64 user_address();
  void change_something();
  void add_map(i32 pid, u64 slot);
  void add_sample();
  void add_chain(StreamBuilder::SampleFields& sample);

  const std::vector<Binary>& libraries_;
  std::mt19937_64 random_;
  Stacks stacks_;
};

}  // namespace pipex::test
