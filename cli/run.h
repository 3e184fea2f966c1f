#pragma once
#include <variant>

#include "cli/common_flags.h"
#include "pipeline/io/pager.h"
#include "stages/chains/pass.h"

namespace pipex::cli {
namespace exit_code {
constexpr int kDone = 0, kGateFailed = 1, kError = 2, kDamaged = 3, kSignalBase = 128;
}  // namespace exit_code

// What one command's runs share: the budget, the messages, the workers, the signals, and the
// outcome.
class Job {
 public:
  explicit Job(const CommonOptions& common);

  void note_damage(std::string problem) { damage_.push_back(std::move(problem)); }
  void say_damage();
  std::size_t damaged_inputs() const { return damage_.size(); }
  // For a gate that the inputs cannot decide.
  void withhold_verdict(std::string reason) { undecided_.push_back(std::move(reason)); }
  void fail_gate(std::string reason) { failed_gates_.push_back(std::move(reason)); }
  // The recorded command's exit status, which takes precedence over a failed gate's exit code.
  void set_command_status(int status) { command_status_ = status; }
  const std::vector<std::string>& failed_gates() const { return failed_gates_; }
  void check_gates(const std::string& input, const pipeline::SampleCounts& counts,
                   double lost_percent);
  // Suggests names for flag values that match nothing. The shared flags' values are registered.
  pipeline::NameHints& hints() { return *hints_; }
  // Says what went wrong, and returns the exit code.
  int finish();
  pipeline::Services services() { return {budget, messages, workers}; }
  bool may_show_progress() const;
  // For output that may be long.
  pipeline::Pager pager_for(pipeline::Output& output) {
    return {output, options.uses_pager, budget, interrupts, messages};
  }
  // A plan with what the shared flags say, to which a command adds its own.
  stages::Plan plan(stages::Plan::Tracking tracking) const;

  const CommonOptions& options;
  pipeline::MemoryBudget budget;
  pipeline::Messages messages;
  pipeline::Interrupts interrupts;
  pipeline::WorkerPool workers;

 private:
  std::vector<std::string> damage_, undecided_, failed_gates_;
  int command_status_ = 0;
  std::shared_ptr<pipeline::NameHints> hints_ = std::make_shared<pipeline::NameHints>();
};

// A command's pass over one recording, with its warnings and gates.
class Run {
 public:
  // A plan, or what makes one once the header has been read.
  using AnyPlan = std::variant<stages::Plan, stages::Planner>;
  enum class Progress : u8 { shown, hidden };

  Run(Job& job, pipeline::Input input);
  explicit Run(Job& job) : Run(job, pipeline::Input::open(job.options.input)) {}

  // Reads the whole input, then gives the warnings and checks the gates. These two return false if
  // there was too little of it to make a result.
  bool read(const AnyPlan& plan, Progress progress = Progress::shown);
  bool read_header();
  // Reads, and then commits a stream that was written to `target`, unless that would lose data.
  // Returns whether it replaced the input.
  bool read_into(const AnyPlan& plan, pipeline::Target& target, const std::string& path);

  // Refuses a descriptor that leads to the input.
  pipeline::Target target(const std::string& path = "-", mode_t mode = 0666);
  // As with perf, only the owner may read a new recording: it can hold stack contents.
  pipeline::Target stream_target(const std::string& path) { return target(path, 0600); }
  u64 selected_samples() const { return pass_.sample_counts().selected; }
  const pipeline::Input& input() const { return input_; }
  const pipeline::Recording& recording() const { return pass_.recording(); }

 private:
  bool read_up_to_damage(const AnyPlan& plan, pipeline::ReadOptions options);

  void print_summary() const;

  Job& job_;
  pipeline::Input input_;
  stages::Pass pass_;
};
}  // namespace pipex::cli
