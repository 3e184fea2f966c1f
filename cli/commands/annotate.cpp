#include "cli/binary_access.h"
#include "cli/command.h"
#include "cli/inputs.h"
#include "cli/values.h"
#include "pipeline/tables/hot_functions.h"
#include "pipeline/views/annotate/annotation.h"

namespace pipex::cli {

namespace {
class Annotate final : public Command {
 public:
  Annotate() {
    flags.add_operands("[FUNCTION]",
                       "a function name or a regular expression (default: the hottest functions)",
                       names_);
    add_input_flag(flags, options);
    flags.add_value('s', "symbol", "FUNCTION", "the same as the FUNCTION argument",
                    [this](const std::string& value) { names_.push_back(value); });
    flags.add_value(0, "top", "N", "at most this many functions (default: 5)",
                    [this](const std::string& value) {
                      annotation_.most_functions = parse_count(value);
                      if (annotation_.most_functions == 0)
                        throw std::runtime_error("0 would show nothing");
                    });
    {
      const Flags::Group group(flags, "Code and source");
      flags.add_negatable(0, "asm", "", "show only the source", annotation_.shows_code);
      flags.add_negatable(0, "source", "", "show only the instructions", annotation_.shows_source);
      flags.add_switch('n', "show-nr-samples", "add each instruction's number of samples",
                       annotation_.shows_samples);
    }
    flags.add_value('e', "event", "NAME", "the event to show (default: the first that has samples)",
                    event_);
    {
      const Flags::Group group(flags, "Code and source");
      flags.add_value(
          0, "objdump", "PROGRAM",
          "GNU's or LLVM's objdump (default: one that supports the binary's architecture)",
          annotation_.objdump.program);
      flags.add_value('M', "disassembler-style", "STYLE", "as objdump's -M, such as intel",
                      annotation_.objdump.style);
      add_source_path_flags(flags, annotation_.paths);
    }
    flags.ignore(0, "stdio");
    add_analysis_flags(flags, options);
  }

  void execute(Job& job) override {
    check_flags();
    Inputs inputs = Inputs::of(options, {});
    if (inputs.is_at("-"))
      throw std::runtime_error("the output file is also the input, " + inputs.take(0).name);
    pipeline::Target target("-", job.budget, &job.interrupts);
    BinaryAccess access(job);
    pipeline::EventChoice events(event_);
    std::string no_match;  // It waits for the warnings, which may say why names are missing.
    const auto plan_for = [&](const Source& source) {
      if (!source.holds(Source::Holds::addresses))
        throw std::runtime_error(source.description() +
                                 (source.holds(Source::Holds::lines)
                                      ? ", which lacks the addresses that annotate needs"
                                      : ", which has neither addresses nor lines"));
      if (source.recording != nullptr) events.check(*source.recording);
      const auto print = [&, name = source.name](const pipeline::Profile& profile, const auto&,
                                                 u64) {
        events.check(profile, name);
        events.choose(job.messages, profile);
        pipeline::ProfileBinaries binaries(profile, access.parts());
        pipeline::Pager pager = job.pager_for(target.output());
        try {
          pipeline::print_annotation(profile, events, binaries, annotation_, job.services(),
                                     pager.output());
        } catch (const pipeline::NoSuchFunction& error) {
          no_match = error.what();
        }
        pager.output().drain();
      };
      stages::Plan plan = job.plan(Tracking::for_samples);
      plan.profiling = {.contents = {.details = pipeline::AnnotationOptions::kDetails},
                        .deliver = print,
                        .most_frames = 1};
      access.borrow_from(plan);
      return plan;
    };
    read_profile(job, inputs.take(0), {plan_for});
    if (!no_match.empty()) throw std::runtime_error(no_match);
    target.commit();
  }

 private:
  void check_flags() {
    if (names_.size() > 1)
      throw std::runtime_error("annotate takes one function or pattern; name a recording with -i");
    if (!names_.empty() && names_[0].empty())
      throw std::runtime_error("the function's name is empty");
    if (!names_.empty()) annotation_.function = names_[0];
    const pipeline::Objdump& objdump = annotation_.objdump;
    if (!annotation_.shows_code && !annotation_.shows_source)
      throw std::runtime_error("--no-asm and --no-source leave nothing to show");
    if (!annotation_.shows_code && (annotation_.shows_samples || !objdump.style.empty()))
      throw std::runtime_error("-n and -M are for instructions, which --no-asm leaves out");
    check_source_paths(annotation_.paths);
  }

  std::vector<std::string> names_;
  std::string event_;
  pipeline::AnnotationOptions annotation_;
};
}  // namespace

CommandEntry annotate_command() {
  return {"annotate", "Show the hot lines and instructions of functions",
          "perf record -o - ./app | pipex annotate --no-asm\n"
          "pipex annotate -i perf.data parse\n"
          "pipex annotate 'Parser::.*' --prefix ~/src/app --prefix-strip 2",
          make_command<Annotate>};
}

}  // namespace pipex::cli
