#include <fmt/core.h>

#include "cli/command.h"
#include "cli/values.h"

namespace pipex::cli {
namespace {
class Inject final : public Command {
 public:
  Inject() {
    add_input_flag(flags, options);
    add_stream_flags(flags, output_, writer_);
    {
      const Flags::Group group(flags, "Build IDs");
      add_mode('B', "mmap2-buildids", "write only the maps that samples use, with their build IDs",
               Mode::maps_on_use);
      add_mode(0, "mmap2-buildid-all", "write every map with its build ID", Mode::maps_for_all);
      add_mode('b', "build-ids", "add a build-id record for each file that samples hit",
               Mode::records_on_use);
      add_mode(0, "buildid-all", "add a build-id record for each mapped file",
               Mode::records_for_all);
      flags.add_value(0, "known-build-ids", "LIST",
                      "use these IDs: \"ID PATH,...\" or file://FILE (alone, it implies -b)",
                      [this](const std::string& value) { add_known_ids(value); });
    }
    {
      const Flags::Group group(flags, "For another machine");
      flags.add_switch(0, "unwind", "replace registers and stack dumps with callchains",
                       writer_.unwound);
      flags.add_value(
          0, "archive", "DIR",
          "copy the files that samples hit into this build-id cache (alone, it implies -B)",
          injector_.archive);
    }
    add_file_search_flags(flags, options.symbols);
    add_gate_flags(flags, options.gates);
    add_run_flags(flags, options);
  }

  void execute(Job& job) override {
    if (!mode_ && !injector_.archive.empty()) mode_ = Mode::maps_on_use;
    if (!mode_ && !injector_.known_ids.empty()) mode_ = Mode::records_on_use;
    injector_.mode = mode_.value_or(Mode::maps_for_all);
    Run run(job);
    pipeline::Target target = run.stream_target(output_);
    const bool follows_processes =
        stages::BuildIdInjector::needs_processes(injector_) || writer_.unwound;
    stages::Plan plan = job.plan(follows_processes ? Tracking::for_records : Tracking::none);
    plan.rewrites_stack_dumps = writer_.unwound;
    plan.add_record_stages = [&](pipeline::Chain& chain, const stages::StageParts& parts) {
      if (mode_) chain.add<stages::BuildIdInjector>(parts, injector_);
      chain.add<stages::Writer>(parts, target, writer_);
    };
    if (run.read_into(plan, target, output_) && writer_.unwound &&
        run.recording().has_stack_dumps())
      job.messages.say(output_ + " was overwritten: its registers and stack dumps were dropped");
  }

 private:
  using Mode = stages::BuildIdInjector::Mode;

  void add_mode(char letter, const std::string& name, const std::string& help, Mode mode) {
    flags.add_switch(letter, name, help, [this, mode] {
      // "-b --buildid-all" is how older versions of perf spelled the second.
      const auto is_record_mode = [](Mode given) {
        return given == Mode::records_on_use || given == Mode::records_for_all;
      };
      if (mode_ && is_record_mode(*mode_) != is_record_mode(mode))
        throw std::runtime_error(
            "-B and --mmap2-buildid-all cannot be used with -b or --buildid-all");
      mode_ = std::max(mode, mode_.value_or(mode));
    });
  }

  void add_known_ids(const std::string& list) {
    for (const std::string& item : parse_list(list)) {
      std::string_view path = item;
      const auto id = formats::BuildId::from_hex(formats::take_word(path));
      if (!id || path.empty())
        throw std::runtime_error(
            fmt::format("'{}' is not a hexadecimal build ID followed by a space and a path", item));
      injector_.known_ids[std::string(path)] = *id;
    }
  }

  std::string output_ = "-";
  std::optional<Mode> mode_;
  stages::BuildIdInjector::Options injector_;
  stages::Writer::Options writer_;
};
}  // namespace

CommandEntry inject_command() {
  return {"inject", "Copy a recording, adding build IDs, unwound stacks or compression",
          "perf record -g -o - ./app | pipex inject -B | pipex report\n"
          "pipex inject -B --unwind -z -i dwarf.data -o small.data\n"
          "pipex inject -i killed.data -o saved.data",
          make_command<Inject>};
}
}  // namespace pipex::cli
