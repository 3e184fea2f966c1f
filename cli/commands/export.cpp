#include <fmt/core.h>

#include "cli/command.h"
#include "cli/export_job.h"

namespace pipex::cli {
namespace {
class Export final : public Command {
 public:
  Export() {
    export_.output = "-";
    flags.add_operands("[FILE...]", "recordings or other tools' profiles, to be merged", paths_);
    add_input_flag(flags, options);
    flags.add_value('o', "output", "FILE",
                    "where to write (default: standard output); .folded, .svg, .html, .pprof, "
                    ".pb.gz and .json pick the format; or a clickhouse:// URL",
                    export_.output);
    flags.add_value('e', "event", "NAME",
                    "the event to export (default: the first that has samples)", export_.event);
    export_.add_flags(flags);
    add_profile_flags(flags, options);
  }

  void execute(Job& job) override {
    export_.choose_format();
    if (!export_.is_export())
      throw std::runtime_error(fmt::format("name a --format ({}), or give -o a known extension",
                                           pipeline::exporter_names()));
    export_.check();
    Inputs inputs = Inputs::of(options, paths_);
    ExportJob(job, export_, &inputs).run(inputs, {});
  }

 private:
  std::vector<std::string> paths_;
  ExportOptions export_;
};
}  // namespace

CommandEntry export_command() {
  return {"export",
          "Write an HTML page, a flame graph, folded stacks, or a pprof or Firefox profile",
          "perf record -g -o - ./app | pipex export -o app.svg\n"
          "pipex export --source -o app.html\n"
          "pipex export -i perf.data --format folded > app.folded\n"
          "pipex export a.data b.pb.gz c.folded -o all.svg\n"
          "perf record -a -g -k mono -o - | pipex export --every 10s -o cpu-%n.pb.gz",
          make_command<Export>};
}
}  // namespace pipex::cli
