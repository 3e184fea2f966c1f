#include <fmt/core.h>

#include "pipeline/views/diff/comparison_text.h"
#include "pipeline/views/export/flame_graph.h"
#include "stages/commands/command.h"
#include "stages/commands/values.h"

namespace pipex::commands {
namespace {
using pipeline::CallTree;

class Diff final : public Command {
 public:
  Diff() {
    flags.add_operand("BASE", "a recording, a folded file, or -", paths_[CallTree::kBefore]);
    flags.add_operand("NEW", "the same, to compare with it", paths_[CallTree::kAfter]);
    flags.add_value(
        0, "format", "NAME", "text (default), markdown, json or flamegraph",
        [this](const std::string& value) {
          if (value != "text" && value != "markdown" && value != "json" && value != "flamegraph")
            throw std::runtime_error(
                fmt::format("'{}' is not text, markdown, json or flamegraph", value));
          format_ = value;
        });
    flags.add_value(
        'o', "output", "FILE",
        "where to write (default: standard output); .md, .json and .svg pick the format", output_);
    flags.add_value(
        0, "fail-above", "POINTS",
        "exit 1 if a function's share rises by more, beyond sampling noise",
        [this](const std::string& value) { rules_.most_points = parse_percent(value); });
    flags.add_value(
        0, "fail-total-above", "PCT", "exit 1 if the total rises by more",
        [this](const std::string& value) { rules_.most_total_percent = parse_percent(value); });
    flags.add_choice(0, "children", "compare shares that count callees too", "",
                     [this](bool wanted) { rules_.children = wanted; });
    flags.add_value('e', "event", "NAME",
                    "the event to compare (default: the first that has samples in BASE)", event_);
    flags.add_value(0, "percent-limit", "PCT", "leave out functions that are smaller on both sides",
                    [this](const std::string& value) { least_percent_ = parse_percent(value); });
    add_analysis_flags(flags, options);
  }

  void execute(Job& job) override {
    if (paths_[0] == "-" && paths_[1] == "-")
      throw std::runtime_error("only one side can be standard input");
    if (format_.empty())
      format_ = output_.ends_with(".md")     ? "markdown"
                : output_.ends_with(".json") ? "json"
                : output_.ends_with(".svg")  ? "flamegraph"
                                             : "text";
    std::array inputs{pipeline::Input::open(paths_[0]), pipeline::Input::open(paths_[1])};
    if (inputs[0].is_at(output_) || inputs[1].is_at(output_))
      throw std::runtime_error(output_ + " is an input, which the result would replace");
    pipeline::Target target(output_, job.budget, &job.interrupts);
    pipeline::Charge charge(job.budget, pipeline::Owner::results);
    rules_.roots_are_commands = false;
    for (const auto side : {CallTree::kBefore, CallTree::kAfter}) {
      const std::string name = inputs[side].name;
      if (!add_side(job, std::move(inputs[side]), side)) return;
      // An empty side would pass every gate, or make every function new.
      if ((rules_.most_points || rules_.most_total_percent) && tree_.totals(side)[0].period == 0)
        job.fail_gate(name + " has no samples to compare");
      charge.set(tree_.memory_use());
    }
    const pipeline::Comparison comparison(tree_, rules_);
    for (auto& failure : comparison.failures()) job.fail_gate(std::move(failure));
    if (format_ == "text")
      pipeline::print_comparison_as_text(comparison, least_percent_, target.output());
    if (format_ == "markdown")
      pipeline::print_comparison_as_markdown(comparison, least_percent_, target.output());
    if (format_ == "json")
      pipeline::print_comparison_as_json(comparison, least_percent_, target.output());
    if (format_ == "flamegraph")
      pipeline::draw_flame_graph(tree_, "Red frames grew, blue frames shrank",
                                 pipeline::Colouring::by_change, target.output());
    target.commit();
  }

 private:
  // Returns false if the side is too damaged to give anything.
  bool add_side(Job& job, pipeline::Input input, CallTree::Side side) {
    if (!input.looks_like_perf_data()) {
      if (!options.selection.is_everything() || options.gates.any())
        job.messages.warn(input.name +
                          " is a folded file, to which selections and quality gates do not apply");
      pipeline::add_folded_file(tree_, side, input,
                                job.budget.share(pipeline::shares::kFoldedInput));
      return true;
    }
    rules_.roots_are_commands = true;
    Run run(job, std::move(input));
    pipeline::EventChoice events(event_);
    const auto add_profile = [&](const pipeline::Profile& profile, const auto&, u64) {
      events.choose(job.messages, profile);
      event_ = events.name();  // So that both sides count the same event.
      tree_.add(profile, events, side, CallTree::Spelling::folded);
    };
    return run.read([&](const pipeline::Recording& recording) {
      using pipeline::Detail;
      events.check(recording);
      stages::Plan plan = job.plan(Tracking::for_samples);
      plan.profiling = {
          .histogram = {.details = {Detail::comm, Detail::stacks, Detail::names_only}},
          .deliver = add_profile};
      return plan;
    });
  }

  std::array<std::string, 2> paths_;
  std::string format_, output_ = "-", event_;
  double least_percent_ = 0;
  pipeline::Comparison::Rules rules_;
  CallTree tree_;
};
}  // namespace

CommandEntry diff_command() {
  return {"diff", "Compare two profiles function by function, and gate on regressions",
          "pipex diff before.data after.data\n"
          "perf record -g -o - ./bench | pipex diff main.folded - --fail-above 5 --format markdown",
          make_command<Diff>};
}
}  // namespace pipex::commands
