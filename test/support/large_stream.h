#pragma once

#include <random>

#include "test/support/workspace.h"

namespace pipex::test {

// A seeded recording that is large in one way, with the files that it names. It is read with
// `--symfs . --kallsyms kallsyms`.
class LargeStream {
 public:
  static const std::vector<std::string> kDimensions;

  LargeStream(const Workspace& workspace, const std::string& dimension, unsigned seed);

  StreamBuilder stream;
  u64 samples = 0;
  u64 period = 0;  // Of all samples.
  bool has_many_events = false;

 private:
  // From `least` to twice that.
  u64 about(u64 least) { return least + random_() % least; }
  // A library of functions of 16 bytes each, mapped in process 7. Returns the first one's address.
  u64 map_functions(u64 count, std::size_t name_size = 0);
  void sample(const StreamBuilder::SampleFields& fields);
  void add_threads();
  void add_paths();
  void add_depth();
  void add_call_paths();
  void add_names();
  void add_long_names();
  void add_events();
  void add_counters();
  void add_units();
  void add_generated_code();
  void add_kernel_symbols();

  const Workspace& workspace_;
  std::mt19937_64 random_;
};

}  // namespace pipex::test
