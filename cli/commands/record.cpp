#include <fmt/core.h>
#include <filesystem>

#include "cli/command.h"
#include "cli/export_job.h"
#include "cli/record_arguments.h"
#include "pipeline/recorder/recorder.h"

namespace pipex::cli {

namespace {

using pipeline::Recorder;
class Record final : public Command {
 public:
  Record() {
    flags.add_operands(
        "[--] [COMMAND...]",
        "what to run; any flag that is not listed here is perf record's, such as -p, -a, -e or -F",
        no_operands_);
    flags.add_value('o', "output", "FILE",
                    "where to write (default: perf.data); .html, .svg, .folded, .pb.gz and .json "
                    "make an export, and so does a clickhouse:// URL",
                    export_.output);
    flags.add_switch(0, "no-runtime-flags", "do not set the options of Node, Java and Python",
                     [this] { recording_.sets_runtime_options = false; });
    flags.add_switch(0, "use-perf", "let perf record, also what pipex can record by itself",
                     recording_.uses_perf);
    add_compression_flag(flags, writer_);
    export_.add_flags(flags);
    add_weighing_flags(flags, options.weighing);
    add_reshaping_flags(flags, options.reshaping);
    add_name_flags(flags, options.symbols);
    add_gate_flags(flags, options.gates);
    add_run_flags(flags, options);
  }

  std::vector<std::string> own_words(const std::vector<std::string>& words) override {
    return line_.emplace(words, flags).own_words;
  }

  void execute(Job& job) override {
    if (line_->command.empty() && !line_->perf.names_a_target())
      throw std::runtime_error("name a command to run, or what to record with -p PID or -a");
    if (export_.output.empty()) export_.output = export_.format != nullptr ? "-" : "perf.data";
    export_.choose_format();
    export_.check();
    options.is_recording = true;
    if (!export_.is_export()) return write_recording(job);
    if (writer_.compression_level != 0)
      throw std::runtime_error("-z is for a recording, and not an export");
    ExportJob exporting(job, export_, nullptr);
    Recorder recorder = start_recorder(job);
    Inputs inputs(recorder.take_stream());
    exporting.run(inputs, {.is_unbuffered = recorder.is_unbuffered(),
                           .times = [&recorder] { return recorder.recorded_times(); },
                           .check = [&recorder] { recorder.check_start(); }});
    job.set_command_status(recorder.finish());
    if (export_.window_ns == 0 && !export_.is_for_store()) say_written(job, "");
  }

 private:
  Recorder start_recorder(Job& job) {
    recording_.flags = line_->perf;
    recording_.weighing = options.weighing;
    recording_.command = line_->command;
    recording_.is_quiet = options.quiet;
    if (pipeline::Target::descriptor_named(export_.output) == STDOUT_FILENO)
      recording_.output = Recorder::CommandOutput::to_errors;
    return {{job.interrupts, job.messages, job.budget}, recording_};
  }
  void say_written(Job& job, const std::string& detail) const {
    if (!options.quiet && !pipeline::Target::descriptor_named(export_.output))
      job.messages.say(fmt::format("wrote {}{}", export_.output, detail));
  }

  // As perf does, so that a binary that is rebuilt keeps its names.
  std::string cache_directory() const {
    const std::string& directory = options.symbols.build_id_directory;
    if (directory.empty() || line_->perf.has({"no-buildid-cache", "no-buildid"})) return "";
    std::error_code ignored;
    std::filesystem::create_directory(directory, ignored);
    return ::access(directory.c_str(), W_OK) == 0 ? directory : "";
  }

  void write_recording(Job& job) {
    if (options.reshaping.any() || !options.symbols.inlines || !options.symbols.demangle)
      throw std::runtime_error(
          "a recording holds no names to reshape; give that flag to report or export, or give -o a "
          "known extension");
    const std::string& path = export_.output;
    pipeline::Target target(path, job.budget, &job.interrupts, 0600);
    stages::Writer::refuse_terminal(target.output());
    recording_.is_recording_kept = true;
    Recorder recorder = start_recorder(job);
    Run run(job, recorder.take_stream());
    const stages::BuildIdInjector::Options injector{
        .mode = stages::BuildIdInjector::Mode::maps_on_use,
        .archive = cache_directory(),
        .is_archive_optional = true};
    writer_.unwound = true;
    stages::Plan plan = job.plan(Tracking::for_records);
    plan.weighing = pipeline::Weighing::periods;
    plan.rewrites_stack_dumps = true;
    stages::Writer* writer = nullptr;
    plan.add_record_stages = [&](pipeline::Chain& chain, const stages::StageParts& parts) {
      chain.add<stages::BuildIdInjector>(parts, injector);
      writer = &chain.add<stages::Writer>(parts, target, writer_);
    };
    const auto commit = [&] {
      recorder.check_start();
      // As with perf, the one before stays for `diff`.
      std::error_code ignored;
      if (target.is_regular_file() &&
          std::filesystem::is_regular_file(std::filesystem::symlink_status(path, ignored)))
        std::filesystem::rename(path, path + ".old", ignored);
      target.commit();
    };
    try {
      if (!run.read(plan)) return job.set_command_status(recorder.finish());
    } catch (const std::system_error& error) {
      const bool lacks_room = contains(std::array{ENOSPC, EDQUOT, EFBIG}, error.code().value());
      if (!lacks_room || !target.is_regular_file() || writer == nullptr ||
          !writer->keep_what_fits())
        throw;
      commit();
      job.messages.say(fmt::format("{}; it holds what was recorded until then", error.what()));
      job.set_command_status(recorder.finish(Recorder::Reading::given_up));
      return job.set_command_status(exit_code::kError);
    }
    commit();
    say_written(job, ": a recording of " +
                         pipeline::counted(run.recording().tally.of(formats::RecordType::sample),
                                           "sample"));
    job.set_command_status(recorder.finish());
  }

  std::optional<RecordArguments> line_;
  std::vector<std::string> no_operands_;
  Recorder::Options recording_;
  ExportOptions export_;
  stages::Writer::Options writer_;
};
}  // namespace

CommandEntry record_command() {
  return {"record", "Record a program, and write a recording with whole stacks, or any export",
          "pipex record ./app\n"
          "pipex record --wall -o wall.html -- ./server --port 8080\n"
          "pipex record -p 1234 -o app.svg sleep 10\n"
          "pipex record -a -g --every 10s -o cpu-%n.pb.gz --exec './upload \"$1\"'",
          make_command<Record>};
}

}  // namespace pipex::cli
