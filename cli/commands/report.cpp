#include <filesystem>

#include "cli/command.h"
#include "cli/report_layout.h"
#include "cli/summary_job.h"
#include "cli/time_lists_job.h"
#include "cli/values.h"
#include "pipeline/views/report/peek.h"
#include "pipeline/views/report/recording_text.h"
#include "pipeline/views/report/report_printer.h"

namespace pipex::cli {
namespace {
class Report final : public Command {
 public:
  Report() {
    {
      const Flags::Group group(flags, "Call graphs");
      flags.add_value(0, "max-stack", "N", "use at most this many frames of a stack",
                      parsed_into(most_frames_, parse_count));
      flags.add_value(0, "ignore-callees", "RE",
                      "count the callees of matching functions as their self time",
                      [this](const std::string& value) { options.reshaping.cut.add(value); });
      flags.add_value(0, "peek", "RE",
                      "print the matching functions with their callers and callees",
                      [this](const std::string& value) { peeked_.add(value); });
    }
    flags.add_switch(0, "stdio",
                     "print perf's full report even on a terminal, instead of the summary",
                     is_full_);
    flags.add_value('e', "event", "NAME", "only this event", event_);
    flags.add_operands("[FILE...]", "recordings or other tools' profiles, to be merged", paths_);
    add_input_flag(flags, options);
    add_profile_flags(flags, options);
    {
      const Flags::Group group(flags, "Selection");
      flags.add_value(0, "symbol-filter", "TEXT", "only functions whose names contain this",
                      options.selection.symbol_part);
    }
    add_time_flags();
    const Flags::Group group(flags, "Inside a recording");
    add_view(0, "stats", "count the records of each type", View::stats);
    add_view('D', "dump-raw-trace", "print every record", View::dump);
    add_view(0, "tasks", "print the tree of tasks", View::tasks);
    add_view(0, "mmaps", "print the tasks with their maps", View::maps);
    add_view(0, "header-only", "print only the recording's header", View::header);
    flags.add_switch(0, "header", "print the recording's header first", prints_header_);
    flags.add_switch('I', "show-info", "print it with the machine's topology", [this] {
      prints_header_ = true;
      header_detail_ = pipeline::HeaderDetail::full;
    });
  }

  void execute(Job& job) override {
    if (layout_.is_data() && (prints_header_ || view_ != View::table))
      throw std::runtime_error(
          "--format json and csv print only the table, not a header or a listing");
    options.reshaping.hides_unnamed = layout_.hides_unnamed();
    if (!options.input.empty() && paths_.size() == 1 && !std::filesystem::exists(paths_[0]) &&
        paths_[0] != "-" && !pipeline::Input::is_store_url(paths_[0]))
      throw std::runtime_error("there is no file " + paths_[0] +
                               "; to select functions as perf does, use --symbol-filter");
    Inputs inputs = Inputs::of(options, paths_);
    if (inputs.is_at("-"))
      throw std::runtime_error("the output file is also the input" +
                               (inputs.size() == 1 ? ", " + inputs.take(0).name : ""));
    pipeline::Target target("-", job.budget, &job.interrupts);
    check_event_choice(options, event_);
    if (!event_.empty() && (view_ != View::table || !peeked_.empty()))
      throw std::runtime_error("--event applies only to the report's table and the summary");
    events_ = pipeline::EventChoice(event_);
    job.hints().expect(pipeline::NameHints::Flag::peek, peeked_.texts());
    if (lists_spikes_ || longest_waits_) {
      check_time_flags();
      print_time_list(job, inputs, {longest_waits_, event_, layout_.is_data()}, target.output());
    } else if (target.output().is_terminal() && !is_full_ && !options.quiet &&
               flags.given_in({"Rows", "Columns", "Call graphs", "Inside a recording"}).empty()) {
      if (!options.input.empty()) paths_.insert(paths_.begin(), options.input);
      print_summary(
          job, inputs,
          {paths_, flags.given_in({"Selection", "Reshaping stacks", "Finding names"}), event_},
          target.output());
    } else if (view_ == View::table) {
      read_merged(job, inputs, [&](const Source& source) {
        if (source.recording != nullptr) events_.check(*source.recording);
        print_header(source, target.output());
        return peeked_.empty() ? table_plan(job, source, target.output())
                               : peek_plan(job, target.output());
      });
    } else {
      if (inputs.size() > 1) throw std::runtime_error(view_flags() + " take only one recording");
      pipeline::Input input = inputs.take(0);
      if (pipeline::Input::is_store_url(input.name))
        throw std::runtime_error(view_flags() + " need a recording");
      Run run(job, std::move(input));
      list(job, run, target.output());
    }
    target.commit();
  }

 private:
  enum class View { table, stats, dump, tasks, maps, header };
  static std::string view_flags() { return "--stats, -D, --tasks, --mmaps and --header-only"; }

  void add_time_flags() {
    const Flags::Group group(flags, "Over time");
    flags.add_switch(0, "spikes",
                     "list short spans in which a function takes far more than it usually does",
                     lists_spikes_);
    flags.add_value(0, "longest", "N", "list the longest single waits, and who ended them",
                    [this](const std::string& value) {
                      longest_waits_ = parse_count_from_one_to(100'000, value);
                    });
  }

  void check_time_flags() const {
    if (lists_spikes_ && longest_waits_)
      throw std::runtime_error("only one of --spikes and --longest can be given");
    for (const std::string& word :
         flags.given_in({"Rows", "Columns", "Call graphs", "Inside a recording"})) {
      if (word != "--format=json" && word != "--format=text")
        throw std::runtime_error(word + " cannot be used with --spikes or --longest");
    }
  }

  void list(Job& job, Run& run, pipeline::Output& output) {
    if (!options.selection.is_everything())
      throw std::runtime_error(view_flags() +
                               " cover the whole recording; select with `pipex filter` first");
    if (options.reshaping.any() || !peeked_.empty() ||
        options.weighing != pipeline::Weighing::periods)
      throw std::runtime_error(
          view_flags() +
          " cannot be used with --peek, --wall, --off-cpu, --latency or flags that change stacks");
    if (view_ == View::header) {
      if (options.gates.any())
        throw std::runtime_error("--header-only reads no samples, so no gate can be checked");
      if (run.read_header())
        output.write(pipeline::describe_header(run.recording(), header_detail_));
      return;
    }
    const stages::Planner planner = [&](const pipeline::Recording& recording) {
      print_header({run.input().name, &recording}, output);
      return listing_plan(job, output);
    };
    const bool prints_meanwhile = view_ == View::dump && output.is_terminal();
    if (run.read(planner, prints_meanwhile ? Run::Progress::hidden : Run::Progress::shown) &&
        (view_ == View::stats || view_ == View::dump)) {
      output.write(pipeline::describe_tally(run.recording(), layout_.shows_empty_events()
                                                                 ? pipeline::EmptyEvents::shown
                                                                 : pipeline::EmptyEvents::skipped));
    }
  }

  void add_view(char letter, const std::string& name, const std::string& help, View view) {
    flags.add_switch(letter, name, help, [this, view] {
      const bool both_list_tasks =
          std::min(view, view_) == View::tasks && std::max(view, view_) == View::maps;
      if (view_ != View::table && view_ != view && !both_list_tasks)
        throw std::runtime_error("only one of " + view_flags() + " can be given");
      view_ = std::max(view, view_);
    });
  }

  stages::Plan listing_plan(const Job& job, pipeline::Output& output) const {
    stages::Plan plan = job.plan(view_ == View::stats ? Tracking::none : Tracking::for_records);
    plan.add_record_stages = [this, &output](pipeline::Chain& chain,
                                             const stages::StageParts& parts) {
      using Shown = stages::TaskLister::Shown;
      if (view_ == View::dump) chain.add<stages::RecordDumper>(parts, output);
      if (view_ == View::tasks) chain.add<stages::TaskLister>(parts, Shown::tasks, output);
      if (view_ == View::maps) chain.add<stages::TaskLister>(parts, Shown::tasks_and_maps, output);
    };
    return plan;
  }

  void print_header(const Source& source, pipeline::Output& output) const {
    if (prints_header_ && source.recording == nullptr)
      throw std::runtime_error(source.description() + "; --header needs a perf recording");
    if (prints_header_) output.write(pipeline::describe_header(*source.recording, header_detail_));
  }

  stages::Plan peek_plan(Job& job, pipeline::Output& output) const {
    using pipeline::Detail;
    stages::Plan plan = job.plan(Tracking::for_samples);
    pipeline::PeekOptions peek = layout_.for_peek(peeked_, options.quiet);
    peek.hints = plan.selection.hints;
    const auto print = [&job, &output, peek](const pipeline::Profile& profile, const auto&, u64) {
      pipeline::Pager pager = job.pager_for(output);
      pipeline::print_peek(profile, peek, job.services(), pager.output());
      pager.output().drain();
    };
    plan.profiling = {.contents = {.details = {Detail::stacks, Detail::names_only}},
                      .deliver = print,
                      .most_frames = most_frames_};
    return plan;
  }

  stages::Plan table_plan(Job& job, const Source& source, pipeline::Output& output) {
    using pipeline::Weighing;
    if (options.weighing == Weighing::periods && event_.empty() && layout_.names_key("waker") &&
        ReportLayout::Contents(source, Weighing::periods).has_wake_ups)
      options.weighing = Weighing::off_cpu;
    const ReportLayout::Contents own(source, options.weighing);
    if (!contents_) {
      contents_ = own;
      contents_->has_callchains = false;
    }
    contents_->has_callchains |= own.has_callchains && source.recording != nullptr;
    const ReportLayout::Shape shape = layout_.shape_for(own.after(*contents_), options.selection);
    stages::Plan plan = job.plan(Tracking::for_samples);
    plan.refusal = shape.refusal.empty() || source.recording != nullptr
                       ? shape.refusal
                       : source.description() + ", and " + shape.refusal;
    plan.selection.looks_at_callers = shape.options.children;
    if (shape.sample_keys.sums_by_time()) plan.time_quantum = shape.sample_keys.time_quantum;
    if (shape.sample_keys.any()) {
      plan.frames = {.stack = shape.sample_keys.looks_at_stacks(),
                     .of_unselected = shape.sample_keys.needs_name};
      plan.add_sample_stages = [sample_keys = shape.sample_keys](pipeline::SampleChain& chain,
                                                                 const stages::StageParts& parts) {
        chain.add<stages::SortKeyMaker>(parts, sample_keys);
      };
    }
    const auto print = [this, &job, &output](const pipeline::Profile& profile, const auto&, u64) {
      // Whether a pprof or folded file has callers shows only now.
      for (pipeline::StackId id = 1; id < profile.stacks.size() && !contents_->has_callchains; ++id)
        contents_->has_callchains = profile.stacks[id].caller != 0;
      ReportLayout::Shape whole = layout_.shape_for(*contents_, options.selection);
      pipeline::ReportOptions& layout = whole.options;
      layout.quiet = options.quiet;
      if (!event_.empty()) {
        events_.check(profile);
        events_.choose(job.messages, profile);
        layout.shows_event = [this](u32 event) { return events_.has(event); };
      }
      pipeline::Pager pager = job.pager_for(output);
      pipeline::print_report(profile, layout, job.services(), pager.output());
      pager.output().drain();  // Before any warning, which would else land inside it on a terminal.
      if (whole.sample_keys.needs_parent && profile.entries.size() == 0)
        job.messages.warn(
            "-x leaves no samples; give -p a pattern that matches a function in their stacks");
    };
    plan.profiling = {.contents = {.details = shape.details,
                                   .shrinking = pipeline::shrink_options_for(shape.options)},
                      .deliver = print,
                      .most_frames = most_frames_};
    std::set<std::string>& keys = plan.profiling->label_keys.emplace();
    for (const pipeline::Column* column : shape.options.order) {
      if (column->details.has(pipeline::Detail::sample_labels))
        keys.emplace(column->name.substr(pipeline::kLabelKeyPrefix.size()));
    }
    return plan;
  }

  ReportLayout layout_{flags};
  std::vector<std::string> paths_;
  std::optional<ReportLayout::Contents> contents_;  // Of the first input, and the stacks of any.
  formats::Pattern peeked_;
  View view_ = View::table;
  std::string event_;
  pipeline::EventChoice events_{""};
  bool prints_header_ = false, is_full_ = false, lists_spikes_ = false;
  std::optional<std::size_t> longest_waits_;
  pipeline::HeaderDetail header_detail_ = pipeline::HeaderDetail::usual;
  std::size_t most_frames_ = std::numeric_limits<std::size_t>::max();
};
}  // namespace

CommandEntry report_command() {
  return {"report", "Summarize where the time went, or print it all as perf report does",
          "perf record -g -o - ./app | pipex report\n"
          "pipex report -i perf.data --no-children -g none -s dso,sym -n\n"
          "pipex report main.pb.gz run.perf -s input,sym\n"
          "pipex report --short-names --hide '^std::' --peek '^parse'\n"
          "pipex report --spikes\n"
          "pipex report --longest 5 --focus '^handle_request$'\n"
          "pipex report -i perf.data --min-samples 1000 --max-lost 1",
          make_command<Report>};
}
}  // namespace pipex::cli
