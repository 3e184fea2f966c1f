#include <fmt/core.h>

#include "cli/command.h"
#include "cli/values.h"
#include "formats/text/lines.h"
#include "pipeline/views/report/recording_text.h"
#include "pipeline/views/script/sample_rows.h"

namespace pipex::cli {
namespace {
class Script final : public Command {
 public:
  Script() {
    add_input_flag(flags, options);
    add_content_flags();
    add_time_flags();
    add_record_flags();
    add_analysis_flags(flags, options);
  }

  void execute(Job& job) override {
    complete_flags();
    Run run(job);
    pipeline::Target target = run.target();
    if (prints_only_header_) {
      if (run.read_header()) target.output().write(header_of(run.recording()));
      return target.commit();
    }
    if (splits_events_) event_file_prefix_ = file_prefix_for(run.input());
    std::optional<pipeline::SampleColumns> columns;
    pipeline::Pager pager = job.pager_for(target.output());
    const stages::Planner planner = [&](const pipeline::Recording& recording) {
      if (!format_) return text_plan(job, recording, pager.output());
      columns.emplace(recording, field_lists_, labels_, job.budget);
      return row_plan(job, recording, *columns, pager.output());
    };
    run.read_into(planner, target, "-");
    pager.output().drain();
  }

 private:
  void add_content_flags() {
    const Flags::Group group(flags, "What is printed");
    flags.add_value('F', "fields", "LIST",
                    "the fields, or +field and -field: " + pipeline::ScriptFields::all_names() +
                        "; with --format also stack, and a tracepoint's fields by name",
                    [this](const std::string& value) { field_lists_.push_back(value); });
    flags.add_value(0, "format", "NAME", "text (the default), or a row for each sample: jsonl, csv",
                    parsed_into(format_, parse_format));
    add_label_flag(flags, "add a column with this text (jsonl and csv)", labels_);
    add_text_switch(0, "per-event-dump", "write each event's samples to INPUT.EVENT.dump",
                    splits_events_);
    flags.add_switch('G', "hide-call-graph", "print only the sampled address",
                     printer_.hides_callchains);
    flags.add_value(0, "max-stack", "N", "print at most this many frames of a stack",
                    parsed_into(most_frames_, parse_count));
    flags.add_switch(0, "full-source-path", "print the whole path of a source line's file",
                     printer_.paths.whole_sources);
    flags.add_switch(0, "show-kernel-path", "name the kernel by its vmlinux, if one is read",
                     printer_.paths.kernel_file);
  }

  void add_time_flags() {
    using enum pipeline::TimeOrigin;
    const Flags::Group group(flags, "Times");
    flags.add_switch(0, "ns", "print times in nanoseconds", printer_.nanoseconds);
    for (const auto& [name, help, origin] :
         {std::tuple("reltime", "print times since the first line", first_line),
          {"deltatime", "print times since the previous line", previous_line}}) {
      flags.add_switch(0, name, help, [this, given = origin] {
        if (printer_.time_origin != clock && printer_.time_origin != given)
          throw std::runtime_error("only one of --reltime and --deltatime can be given");
        printer_.time_origin = given;
      });
    }
  }

  void add_record_flags() {
    using formats::RecordType;
    const Flags::Group group(flags, "Inside a recording");
    add_text_switch(0, "header", "print the recording's header first", prints_header_);
    add_text_switch(0, "header-only", "print only the recording's header", prints_only_header_);
    add_text_switch('I', "show-info", "with a header, print the machine's topology too",
                    prints_full_header_);
    add_text_switch('D', "dump-raw-trace", "print every record's bytes and fields too", dumps_);
    add_shown("task", "COMM, FORK and EXIT",
              {RecordType::comm, RecordType::fork, RecordType::exit});
    add_shown("mmap", "MMAP and MMAP2", {RecordType::mmap, RecordType::mmap2});
    add_shown("switch", "context switch",
              {RecordType::context_switch, RecordType::context_switch_cpu_wide});
    add_shown("lost", "LOST", {RecordType::lost});
    add_shown("namespace", "NAMESPACES", {RecordType::namespaces});
    add_shown("cgroup", "CGROUP", {RecordType::cgroup});
    add_shown("bpf", "KSYMBOL and BPF_EVENT", {RecordType::ksymbol, RecordType::bpf_event});
    add_shown("round", "FINISHED_ROUND", {RecordType::finished_round});
  }

  void add_shown(const std::string& kind, const std::string& records,
                 const std::vector<formats::RecordType>& types) {
    const std::string name = "show-" + kind + "-events";
    flags.add_switch(0, name, "print " + records + " records too", [this, name, types] {
      text_flag_ = name;
      for (const auto type : types) printer_.shown_records.set(static_cast<u8>(type));
    });
  }

  void add_text_switch(char letter, const std::string& name, const std::string& help,
                       bool& target) {
    flags.add_switch(letter, name, help, [this, name, &target] {
      text_flag_ = name;
      target = true;
    });
  }

  static std::optional<pipeline::RowFormat> parse_format(const std::string& name) {
    if (name == "jsonl") return pipeline::RowFormat::jsonl;
    if (name == "csv") return pipeline::RowFormat::csv;
    if (name == "text") return std::nullopt;
    throw std::runtime_error(fmt::format("'{}' is not one of text, jsonl and csv", name));
  }

  static std::string file_prefix_for(const pipeline::Input& input) {
    if (!input.is_regular_file() || input.name == "standard input") return "stdin";
    return std::string(formats::trimmed_end(input.name, "/"));
  }

  // What -F means depends on --format, which may come after it.
  void complete_flags() {
    if (format_) {
      if (!text_flag_.empty())
        throw std::runtime_error(fmt::format("--{} applies only to --format text", text_flag_));
      if (printer_.hides_callchains) field_lists_.insert(field_lists_.begin(), "-stack");
      return;
    }
    if (!labels_.empty()) throw std::runtime_error("--label is for the formats jsonl and csv");
    if (prints_only_header_ && options.gates.any())
      throw std::runtime_error("--header-only reads no samples, so no gate can be checked");
    try {
      for (const std::string& list : field_lists_) printer_.fields.apply(list);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(
          fmt::format("--fields: {} (see `pipex script --help`)", error.what()));
    }
  }

  std::string header_of(const pipeline::Recording& recording) const {
    using enum pipeline::HeaderDetail;
    return pipeline::describe_header(recording, prints_full_header_ ? full : usual);
  }

  stages::Plan common_plan(const Job& job) const {
    stages::Plan plan = job.plan(Tracking::for_samples);
    using TimeBase = pipeline::Selection::TimeBase;
    if (printer_.time_origin == pipeline::TimeOrigin::first_line &&
        plan.selection.time_base == TimeBase::clock)
      plan.selection.time_base = TimeBase::first_sample;
    return plan;
  }

  stages::Plan text_plan(Job& job, const pipeline::Recording& recording, pipeline::Output& output) {
    using enum pipeline::ScriptField;
    const auto& fields = printer_.fields;
    fields.check(recording);
    if (fields.names(pipeline::kBranchFields) &&
        !recording.samples_any(formats::field::kBranchStack))
      job.messages.warn("the samples have no branch stacks to print; record with -b");
    if (prints_header_) output.write(header_of(recording));

    stages::Plan plan = common_plan(job);
    plan.symbols.lines = fields.names({source_line, source_code});
    plan.symbols.inlines =
        plan.symbols.inlines && (recording.has_callchains() || fields.names(source_line));
    plan.frames = {
        .leaf = fields.may_show(ip) || fields.names(pipeline::kInstructionFields.with(source_code)),
        .stack = fields.may_show(ip) && !printer_.hides_callchains,
        .branches = fields.names(pipeline::kBranchFields),
        .data = fields.may_show(addr),
        .most_frames = most_frames_};
    printer_.source_root = plan.symbols.symfs;
    if (dumps_) plan.record_dump = &output;
    plan.shows_records = printer_.shown_records.any();
    plan.add_sample_stages = [this, &output](pipeline::SampleChain& chain,
                                             const stages::StageParts& parts) {
      const stages::SamplePrinter::Options printing{
          .make_format =
              [this, parts] { return std::make_unique<pipeline::ScriptText>(parts, printer_); },
          .depends_on_earlier_lines = printer_.time_origin != pipeline::TimeOrigin::clock ||
                                      printer_.fields.names(source_code),
          .prints_records = printer_.shown_records.any(),
          .event_file_prefix = event_file_prefix_};
      chain.add<stages::SamplePrinter>(parts, printing, output);
    };
    return plan;
  }

  stages::Plan row_plan(Job& job, const pipeline::Recording& recording,
                        const pipeline::SampleColumns& columns, pipeline::Output& output) const {
    using enum pipeline::SampleColumn::Kind;
    const auto is_chosen = [&columns](auto kind) { return columns.has(kind); };
    stages::Plan plan = common_plan(job);
    plan.symbols.lines = columns.has(source_line);
    plan.symbols.inlines = plan.symbols.inlines && recording.has_callchains();
    plan.frames = {.leaf = std::ranges::any_of(
                       std::array{symbol, dso, stack, ip, symbol_offset, source_line}, is_chosen),
                   .stack = columns.has(stack) && !printer_.hides_callchains,
                   .data = columns.has(address),
                   .most_frames = most_frames_};
    const pipeline::SampleRowWriter::Options rows{format_.value_or(pipeline::RowFormat::jsonl),
                                                  printer_.time_origin, printer_.paths,
                                                  most_frames_};
    if (rows.format == pipeline::RowFormat::csv)
      output.write(pipeline::SampleRowWriter::heading(columns));
    const stages::SamplePrinter::Options printing{
        .make_format =
            [rows, &job, &recording, &columns] {
              return std::make_unique<pipeline::SampleRowWriter>(
                  pipeline::SampleRowWriter::Parts{recording, job.budget, job.workers}, columns,
                  rows);
            },
        .depends_on_earlier_lines = rows.time_origin != pipeline::TimeOrigin::clock};
    plan.add_sample_stages = [printing, &output](pipeline::SampleChain& chain,
                                                 const stages::StageParts& parts) {
      chain.add<stages::SamplePrinter>(parts, printing, output);
    };
    return plan;
  }

  pipeline::ScriptText::Options printer_;
  std::string event_file_prefix_;
  std::vector<std::string> field_lists_;
  std::optional<pipeline::RowFormat> format_;  // Nothing for text.
  pipeline::UserLabels labels_;
  std::string text_flag_;  // One that was given, and that only text can honour.
  std::size_t most_frames_ = std::numeric_limits<std::size_t>::max();
  bool prints_header_ = false, prints_only_header_ = false, prints_full_header_ = false;
  bool dumps_ = false, splits_events_ = false;
};
}  // namespace

CommandEntry script_command() {
  return {"script", "Print each sample, as perf script does, or as JSON or CSV",
          "pipex script -i perf.data -F +pid,+srcline --ns\n"
          "perf record -e sched:sched_switch -o - ./app | pipex script\n"
          "pipex script --format jsonl --label host=web1 -F time,comm,period,stack",
          make_command<Script>};
}
}  // namespace pipex::cli
