#pragma once
#include <sys/types.h>
#include <optional>

#include "formats/unique_fd.h"
#include "pipeline/io/interrupts.h"
#include "pipeline/io/output.h"

namespace pipex::pipeline {
// Where a result goes: a descriptor, a device or FIFO, or a regular file. A regular file is written
// to a temporary file in the same directory and renamed on `commit`, so a failure leaves an
// existing file intact.
class Target {
 public:
  // A new file gets `mode`, less the umask; a replaced one keeps its own.
  Target(const std::string& path, MemoryBudget& budget, Interrupts* interrupts = nullptr,
         mode_t mode = 0666);
  ~Target();

  // The descriptor of this process that a path such as "-", /dev/stderr or /dev/fd/3 names.
  static std::optional<int> descriptor_named(const std::string& path);

  Output& output() { return *output_; }
  bool is_regular_file() const { return !final_path_.empty(); }
  // For patching a regular file once its output is drained.
  int descriptor() const { return file_.get(); }
  void commit();

 private:
  void open_beside(mode_t mode);
  void set_temporary_path(const std::string& path);

  std::string name_, final_path_, temporary_path_;
  Interrupts* interrupts_;
  formats::UniqueFd file_;
  std::unique_ptr<Output> output_;
};
}  // namespace pipex::pipeline
