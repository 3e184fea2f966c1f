#include "pipeline/views/report/recording_text.h"
#include "stages/commands/command.h"
#include "stages/commands/values.h"

namespace pipex::commands {
namespace {
class Script final : public Command {
 public:
  Script() {
    using formats::RecordType;
    add_input_flag(flags, options);
    flags.add_value('F', "fields", "LIST",
                    "the fields, or +field and -field: " + pipeline::ScriptFields::all_names(),
                    [this](const std::string& value) { printer_.fields.apply(value); });
    flags.add_switch(0, "ns", "print times in nanoseconds", printer_.nanoseconds);
    flags.add_switch('G', "hide-call-graph", "print only the sampled address",
                     printer_.hides_callchains);
    flags.add_value(0, "max-stack", "N", "print at most this many frames of a stack",
                    [this](const std::string& value) { most_frames_ = parse_count(value); });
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
    flags.add_switch(0, "header", "print the recording's header first", prints_header_);
    add_analysis_flags(flags, options);
  }

  void execute(Job& job) override {
    Run run(job);
    pipeline::Target target = run.target();
    const stages::Planner planner = [&](const pipeline::Recording& recording) {
      printer_.fields.check(recording);
      if (prints_header_) target.output().write(pipeline::describe_header(recording));
      return plan_for(job, recording, target.output());
    };
    run.read_into(planner, target, "-");
  }

 private:
  stages::Plan plan_for(const Job& job, const pipeline::Recording& recording,
                        pipeline::Output& output) const {
    using pipeline::ScriptField;
    const auto& fields = printer_.fields;
    stages::Plan plan = job.plan(Tracking::for_samples);
    plan.symbols.lines = fields.names(ScriptField::source_line);
    plan.symbols.inlines =
        plan.symbols.inlines && (recording.has_callchains() || plan.symbols.lines);
    plan.needs = {.leaf = fields.may_show(ScriptField::ip),
                  .stack = fields.may_show(ScriptField::ip) && !printer_.hides_callchains,
                  .branches = fields.names(pipeline::kBranchFields),
                  .data = fields.may_show(ScriptField::addr),
                  .most_frames = most_frames_};
    plan.add_own_stages = [this, &output](pipeline::Chain& chain, const stages::StageParts& parts) {
      chain.add<stages::ScriptPrinter>(parts, printer_, output);
    };
    return plan;
  }

  void add_shown(const std::string& kind, const std::string& records,
                 const std::vector<formats::RecordType>& types) {
    flags.add_switch(0, "show-" + kind + "-events", "print " + records + " records too",
                     [this, types] {
                       for (const auto type : types)
                         printer_.shown_records.set(static_cast<u8>(type));
                     });
  }

  stages::ScriptPrinter::Options printer_;
  std::size_t most_frames_ = std::numeric_limits<std::size_t>::max();
  bool prints_header_ = false;
};
}  // namespace

CommandEntry script_command() {
  return {"script", "Print each sample, as perf script does",
          "pipex script -i perf.data -F +pid,+srcline --ns\n"
          "perf record -e sched:sched_switch -o - ./app | pipex script",
          make_command<Script>};
}
}  // namespace pipex::commands
