#include "cli/command.h"
#include "formats/elf/elf_file.h"
#include "pipeline/binaries/file_pool.h"
#include "pipeline/io/this_machine.h"

namespace pipex::cli {
namespace {
class BuildIdList final : public Command {
 public:
  BuildIdList() {
    add_input_flag(flags, options);
    flags.add_switch('H', "with-hits", "list only the DSOs that samples hit", with_hits_);
    flags.add_switch('k', "kernel", "print the ID of the running kernel instead", of_kernel_);
    add_run_flags(flags, options);
  }

  void execute(Job& job) override {
    if (of_kernel_) return print_kernel_id(job);
    pipeline::Input input = pipeline::Input::open(options.input);
    if (input.is_elf_file() && !options.input.empty() && options.input != "-")
      return print_id_of_binary(job, input.name);
    Run run(job, std::move(input));
    pipeline::Target target = run.target();
    using Listed = stages::BuildIdLister::Listed;
    stages::Plan plan = job.plan(Tracking::for_records);
    plan.add_record_stages = [&](pipeline::Chain& chain, const stages::StageParts& parts) {
      chain.add<stages::BuildIdLister>(parts, with_hits_ ? Listed::hits : Listed::known_ids,
                                       target.output());
    };
    run.read_into(plan, target, "-");
  }

 private:
  static void print_kernel_id(Job& job) {
    const formats::BuildId id = pipeline::running_kernel_build_id();
    if (id.empty())
      throw std::runtime_error("the running kernel has no build ID in /sys/kernel/notes");
    print_id(job, id);
  }

  static void print_id_of_binary(Job& job, const std::string& path) {
    pipeline::FilePool pool;
    const auto file = pool.open(path);
    if (!file) formats::throw_errno("cannot open " + path);
    const formats::BuildId id = formats::ElfFile(file).build_id();
    if (id.empty()) throw std::runtime_error(path + " has no build ID");
    print_id(job, id);
  }

  static void print_id(Job& job, const formats::BuildId& id) {
    pipeline::Target target("-", job.budget, &job.interrupts);
    target.output().write(id.hex() + '\n');
    target.commit();
  }

  bool with_hits_ = false, of_kernel_ = false;
};
}  // namespace

CommandEntry buildid_list_command() {
  return {"buildid-list", "List the build IDs in a recording",
          "pipex buildid-list -i perf.data --with-hits", make_command<BuildIdList>};
}
}  // namespace pipex::cli
