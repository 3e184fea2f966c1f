#pragma once
#include "pipeline/recording/reader.h"
#include "stages/commands/common_flags.h"
#include "stages/histogram.h"
#include "stages/sample_counter.h"
#include "stages/symbolizer.h"

namespace pipex::commands {
namespace exit_code {
constexpr int kDone = 0, kGateFailed = 1, kError = 2, kDamaged = 3, kSignalBase = 128;
}  // namespace exit_code

// What one command's runs share: the budget, the messages, the signals, and the outcome.
class Job {
 public:
  // `owns_process` says that nothing else runs in this process.
  Job(const CommonOptions& common, bool owns_process);

  void note_damage(const formats::DecodeError& error) { damage_.emplace_back(error.what()); }
  void fail_gate(std::string reason) { failed_gates_.push_back(std::move(reason)); }
  // Says what went wrong, and returns the exit code.
  int finish();

  const CommonOptions& options;
  pipeline::MemoryBudget budget;
  pipeline::Messages messages;
  pipeline::Interrupts interrupts;

 private:
  std::vector<std::string> damage_, failed_gates_;
};

// One pass of a chain over one recording.
class Run {
 public:
  Run(Job& job, pipeline::Input input)
      : session(job.budget, job.messages, job.options.symbols),
        selection(job.options.selection),
        job_(job),
        input_(std::move(input)) {}
  explicit Run(Job& job) : Run(job, pipeline::Input::open(job.options.input)) {}

  // Adds the stages that put events in order and follow processes.
  void track_processes(bool joins_deferred_callchains = true);
  // Adds the stages that turn records into selected samples, with the parts that `needs` lists.
  void resolve_samples(stages::Symbolizer::Needs needs);
  // Adds those and a histogram, resolving what its details need.
  void add_histogram(const stages::Histogram::Options& histogram,
                     stages::Histogram::Deliver deliver, std::size_t most_frames = ~std::size_t{0});
  // Reads the whole input, then gives the warnings and checks the gates.
  // Returns false if there was too little of it to make a result.
  bool read(pipeline::ReadOptions options = {.shows_progress = true});
  // Reads, and then commits a stream that was written to `target`, unless that would lose data.
  void read_into(pipeline::Target& target, const std::string& path);
  // As with perf, only the owner may read a new recording: it can hold stack contents.
  pipeline::Target stream_target(const std::string& path) {
    return {path, job_.budget, &job_.interrupts, 0600};
  }

  const pipeline::Input& input() const { return input_; }

  pipeline::Session session;
  pipeline::Selection selection;  // The flags'; a command may widen it.
  pipeline::Chain chain;

 private:
  void warn_of_recording();
  void check_gates();
  void print_summary() const;

  Job& job_;
  pipeline::Input input_;
  bool resolves_samples_ = false;
  stages::SampleCounts counts_;
};
}  // namespace pipex::commands
