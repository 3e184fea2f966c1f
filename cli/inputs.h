#pragma once

#include "cli/run.h"
#include "pipeline/profile/files/profile_file.h"
#include "pipeline/profile/profile_merger.h"

namespace pipex::cli {

// The inputs of a command that takes many. All are opened at once, so that a wrong name is found
// before any work, but only pipes stay open.
class Inputs {
 public:
  // With none, there is one: the default of -i.
  explicit Inputs(std::vector<std::string> paths);
  explicit Inputs(pipeline::Input stream) : paths_{"-"} { inputs_.push_back(std::move(stream)); }
  // That of -i, and then the operands.
  static Inputs of(const CommonOptions& options, std::vector<std::string> operands);

  std::size_t size() const { return paths_.size(); }
  bool are_files() const { return std::ranges::all_of(inputs_, &pipeline::Input::is_regular_file); }
  // Whether writing to `path` would replace one of them.
  bool is_at(const std::string& path) const;
  // Whether input `index` is the same file as one of the inputs in [first, index).
  bool repeats(std::size_t index, std::size_t first = 0) const;
  pipeline::Input take(std::size_t index);

 private:
  std::vector<std::string> paths_;
  std::vector<pipeline::Input> inputs_;
};

// What an input is, as far as its start tells.
struct Source {
  using Holds = pipeline::FileFormat::Holds;

  const std::string& name;
  // One of these is set.
  const pipeline::Recording* recording = nullptr;
  const pipeline::FileFormat* format = nullptr;

  bool holds(Holds what) const { return format == nullptr || format->holds.has(what); }
  bool is_folded() const { return format != nullptr && pipeline::is_folded(*format); }
  // "a.txt is a folded file"
  std::string description() const;
};

// Throws unless the input has the times of its samples, and is the only one.
void require_times(const Source& source, bool is_alone, std::string_view feature,
                   std::string_view recorder = "pipex record");

// How a command makes profiles of its inputs.
struct Profiling {
  // For another tool's file, only the plan's `selection`, `refusal` and `profiling` are used.
  std::function<stages::Plan(const Source&)> plan;
  std::function<bool(std::string_view)> is_command = {};  // See ImportOptions.
  // Called with the selection flags that cannot apply to a file. If unset, such flags are an error.
  std::function<void(std::string flags)> note_unselected = {};
  bool splits_hosts = false;  // ClickHouse then gives a profile for each.

  bool is_comparison() const { return note_unselected != nullptr; }
};

// Delivers the profile of a recording, or of another tool's file. Returns false if it is too
// damaged to give one.
bool read_profile(Job& job, pipeline::Input input, const Profiling& profiling);

// Delivers the merged profile of all inputs. A single input delivers as in `read_profile`.
// `only_event` is as in ProfileMerger.
void read_merged(Job& job, Inputs& inputs, const std::function<stages::Plan(const Source&)>& plan,
                 const std::optional<std::string>& only_event = {});

}  // namespace pipex::cli
