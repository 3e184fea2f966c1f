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
    weights_.emplace(job.budget.share(pipeline::shares::kComparedFunctions));
    for (const auto side : {CallTree::kBefore, CallTree::kAfter}) {
      const std::string name = inputs[side].name;
      if (!add_side(job, std::move(inputs[side]), side)) return;
      check_exactness(job, name);
      // An empty side would pass every gate, or make every function new.
      if ((rules_.most_points || rules_.most_total_percent) && weights_->total(side).period == 0)
        job.fail_gate(name + " has no samples to compare");
      charge.set(tree_.memory_use() + weights_->memory_use());
    }
    const pipeline::Comparison comparison(*weights_, rules_);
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
  bool draws() const { return format_ == "flamegraph"; }

  // A wrong verdict is worse than none.
  void refuse_if_gated(const std::string& problem) const {
    if (rules_.most_points)
      throw std::runtime_error("--fail-above cannot be checked exactly: " + problem);
  }

  void check_exactness(Job& job, const std::string& name) const {
    using Loss = pipeline::FunctionWeights::Loss;
    if (const u64 needed = weights_->needed_bytes(); needed > 0) {
      const std::string problem =
          "the functions to compare do not fit " +
          job.budget.advice(pipeline::shares::kComparedFunctions, 2 * needed);
      refuse_if_gated(problem);
      job.messages.warn_of_many("compared functions", problem + "; some are left out");
    }
    if (weights_->loss() == Loss::functions ||
        (weights_->loss() == Loss::paths && rules_.children)) {
      const std::string problem =
          name + " has [pruned] stacks; make it again with a higher --memory-limit";
      refuse_if_gated(problem);
      job.messages.warn_of_many("pruned input", problem);
    }
  }

  void add_folded(Job& job, const pipeline::Input& input, CallTree::Side side) {
    const u64 most_bytes = tree_.memory_use() + job.budget.share(pipeline::shares::kDrawnStacks);
    CallTree::NodeId node = 0;
    pipeline::read_folded_file(
        input,
        [&](const std::string& name) {
          weights_->add_frame(name);
          if (draws()) node = tree_.child_within(most_bytes, node, name);
        },
        [&](u64 period) {
          weights_->end_stack(side, {0, period});
          tree_.weights(node).self[side].period += period;
          node = 0;
        });
    if (tree_.memory_use() >= most_bytes) warn_of_drawing(job);
  }

  void draw_profile(Job& job, const pipeline::Profile& profile, const pipeline::EventChoice& events,
                    CallTree::Side side) {
    const pipeline::PruningRules rules{.bytes_per_node = 64};
    const u64 most_bytes = job.budget.share(pipeline::shares::kDrawnStacks);
    if (rules.size_with_view(profile) <= most_bytes)
      return tree_.add(profile, events, side, CallTree::Spelling::folded);
    std::vector<u32> new_ids;
    tree_.add(pipeline::prune(profile, most_bytes, rules, new_ids), events, side,
              CallTree::Spelling::folded);
    warn_of_drawing(job);
  }

  static void warn_of_drawing(Job& job) {
    job.messages.warn(
        "the picture outgrew the --memory-limit, so some of its paths end in [pruned]");
  }

  // Returns false if the side is too damaged to give anything.
  bool add_side(Job& job, pipeline::Input input, CallTree::Side side) {
    if (!input.looks_like_perf_data()) {
      if (!options.selection.is_everything() || options.gates.any())
        job.messages.warn(input.name +
                          " is a folded file, to which selections and quality gates do not apply");
      add_folded(job, input, side);
      return true;
    }
    rules_.roots_are_commands = true;
    Run run(job, std::move(input));
    pipeline::EventChoice events(event_);
    const auto add_profile = [&](const pipeline::Profile& profile, const auto&, u64) {
      events.choose(job.messages, profile);
      event_ = events.name();  // So that both sides count the same event.
      if (!profile.dropped_functions.empty())
        refuse_if_gated(fmt::format("the functions of {} do not fit {}", run.input().name,
                                    pipeline::advice_on_functions(profile, job.budget)));
      job.budget.make_room(profile.memory_use());
      weights_->add(profile, events, side);
      if (draws()) draw_profile(job, profile, events, side);
    };
    return run.read([&](const pipeline::Recording& recording) {
      using pipeline::Detail;
      events.check(recording);
      stages::Plan plan = job.plan(Tracking::for_samples);
      plan.profiling = {
          .histogram = {.details = {Detail::comm, Detail::stacks, Detail::names_only}},
          .deliver = add_profile};
      // A function's own share needs no callers.
      if (!rules_.children && !draws()) plan.profiling->most_frames = 1;
      return plan;
    });
  }

  std::array<std::string, 2> paths_;
  std::string format_, output_ = "-", event_;
  double least_percent_ = 0;
  pipeline::Comparison::Rules rules_;
  std::optional<pipeline::FunctionWeights> weights_;
  CallTree tree_;  // Only for a picture.
};
}  // namespace

CommandEntry diff_command() {
  return {"diff", "Compare two profiles function by function, and gate on regressions",
          "pipex diff before.data after.data\n"
          "perf record -g -o - ./bench | pipex diff main.folded - --fail-above 5 --format markdown",
          make_command<Diff>};
}
}  // namespace pipex::commands
