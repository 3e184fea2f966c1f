#include <mutex>

#include "cli/command.h"
#include "cli/values.h"
#include "formats/text/numbers.h"
#include "pipeline/recorder/recorder.h"
#include "pipeline/views/top/live_screen.h"
#include "pipeline/views/top/live_text.h"

namespace pipex::cli {

namespace {
using pipeline::LiveTable;
using pipeline::Recorder;

// The screen of `top`, while it lasts. Messages wait for its end.
class TopScreen {
 public:
  TopScreen(Job& job, bool children, std::size_t most_rows)
      : job_(job),
        screen_(children, most_rows),
        terminal_(std::in_place,
                  pipeline::Terminal::Handlers{
                      .draw = std::bind_front(&pipeline::LiveScreen::lines, &screen_),
                      .press = std::bind_front(&pipeline::LiveScreen::press, &screen_),
                      .quit = [&job] { job.interrupts.stop_input(); }}) {
    job.messages.hold();
  }
  TopScreen(const TopScreen&) = delete;
  TopScreen& operator=(const TopScreen&) = delete;
  ~TopScreen() {
    terminal_.reset();
    job_.messages.release();
  }

  // Tables that come faster than they are drawn replace each other.
  void show(std::shared_ptr<const LiveTable> table) {
    const std::lock_guard lock(mutex_);
    const bool is_due = next_ != nullptr;
    next_ = std::move(table);
    if (is_due) return;
    terminal_->change([this] {
      const std::lock_guard taking(mutex_);
      screen_.take(std::move(next_));
    });
  }

 private:
  Job& job_;
  pipeline::LiveScreen screen_;
  std::mutex mutex_;
  std::shared_ptr<const LiveTable> next_;
  std::optional<pipeline::Terminal> terminal_;
};

class Top final : public Command {
 public:
  Top() {
    add_input_flag(flags, options);
    add_perf_flag('p', "pid", "LIST", "record these processes");
    add_perf_flag('t', "tid", "LIST", "record these threads");
    add_perf_flag('a', "all-cpus", "", "record the whole machine (default with no input)");
    add_perf_flag('C', "cpu", "LIST", "record these CPUs");
    add_perf_flag('F', "freq", "HZ", "record this many samples a second (default: 999)");
    add_perf_flag('g', "call-graph-on", "",
                  "follow frame pointers (default for the whole machine)");
    add_perf_flag(0, "call-graph", "MODE", "as perf record's (default for processes: dwarf)");
    {
      const Flags::Group group(flags, "Recording");
      flags.add_switch(0, "use-perf", "let perf record, also what pipex can record by itself",
                       uses_perf_);
    }
    flags.add_value('e', "event", "NAME", "the event to record, or of the input to show", event_);
    {
      const Flags::Group group(flags, "The table");
      flags.add_value('d', "delay", "SECONDS", "the length of an interval (default: 1)",
                      [this](const std::string& value) {
                        constexpr u64 kShortest = 50'000'000;
                        interval_ns_ =
                            parse_duration(formats::parse_amount(value) ? value + 's' : value);
                        if (interval_ns_ < kShortest)
                          throw std::runtime_error(value + " is below the least, 0.05");
                      });
      flags.add_value('E', "entries", "N",
                      "at most this many rows (default: 20, or what the screen holds)",
                      parsed_into(most_rows_, parse_count));
      flags.add_negatable(0, "children", "rank functions with their callees",
                          "rank them by their own samples (default)", children_);
      flags.add_switch(0, "stdio", "print tables, also on a terminal", prints_tables_);
    }
    {
      const Flags::Group group(flags, "Selection");
      flags.add_value(0, "comms", "LIST", "only these commands",
                      into_names(options.selection.comms));
    }
    add_weighing_flags(flags, options.weighing);
    add_reshaping_flags(flags, options.reshaping);
    add_file_search_flags(flags, options.symbols);
    add_name_flags(flags, options.symbols);
    add_run_flags(flags, options);
  }

  void execute(Job& job) override {
    std::optional<Recorder> recorder;
    if (starts_recording()) {
      if (!perf_.names_a_target()) perf_.add("all-cpus");
      if (!perf_.has({"call-graph", "call-graph-on", "pid", "tid"})) perf_.add("call-graph-on");
      if (!event_.empty()) perf_.add("event", std::exchange(event_, ""));
      options.is_recording = true;
      recorder.emplace(
          Recorder::Parts{job.interrupts, job.messages, job.budget},
          Recorder::Options{.flags = perf_, .weighing = options.weighing, .uses_perf = uses_perf_});
    }
    check_event_choice(options, event_);
    watch(job, recorder ? recorder->take_stream() : pipeline::Input::open(options.input),
          recorder && recorder->is_unbuffered());
    if (recorder) job.set_command_status(recorder->finish());
  }

 private:
  void add_perf_flag(char letter, const std::string& name, const std::string& value_name,
                     const std::string& help) {
    const Flags::Group group(flags, "Recording");
    flags.add_value(
        letter, name, value_name, help,
        [this, name, has_value = !value_name.empty()](const std::string& value) {
          perf_.add(name, has_value ? std::optional(value) : std::nullopt);
        },
        value_name.empty() ? Flag::Takes::nothing : Flag::Takes::value);
  }
  bool starts_recording() const {
    const bool has_flags = !perf_.given.empty() || uses_perf_;
    if (has_flags && !options.input.empty())
      throw std::runtime_error(
          "-i reads a recording, so it cannot be used with the flags that start one");
    return has_flags || (options.input.empty() && !pipeline::Input::is_on_standard_input());
  }

  void watch(Job& job, pipeline::Input input, bool is_unbuffered) {
    constexpr double kFading = 0.7;
    constexpr std::size_t kUsualRows = 20;
    constexpr u64 kFlushTimeout = 500'000'000;
    const bool wants_screen = !prints_tables_ && !input.is_regular_file() &&
                              ::isatty(STDOUT_FILENO) != 0 &&
                              pipeline::environment_value("TERM") != "dumb";
    pipeline::Target target("-", job.budget, &job.interrupts);
    // No signal may end the process before the screen has been put back.
    if (wants_screen) job.interrupts.await_input();
    std::optional<TopScreen> screen;
    try {
      if (wants_screen) screen.emplace(job, children_, most_rows_.value_or(~std::size_t{0}));
    } catch (const pipeline::Terminal::Unknown& error) {
      job.messages.warn(std::string(error.what()) + ", so tables are printed one after another");
    }
    pipeline::EventChoice events(event_);
    auto table = std::make_shared<const LiveTable>();
    const auto print = [&] {
      target.output().write(
          pipeline::live_table_text(*table, children_, most_rows_.value_or(kUsualRows)));
      target.output().drain();
    };
    const auto deliver = [&](const pipeline::Profile& profile, const auto&, u64) {
      events.choose(job.messages, profile);
      table = std::make_shared<const LiveTable>(profile, events, *table, screen ? kFading : 0);
      screen ? screen->show(table) : print();
    };
    const stages::Planner planner = [&](const pipeline::Recording& recording) {
      using pipeline::Detail;
      events.check(recording);
      stages::Plan plan = job.plan(Tracking::for_samples);
      plan.profiling = {.contents = {.details = {Detail::stacks, Detail::names_only}},
                        .deliver = deliver,
                        .delivers_empty_windows = true};
      // Samples that are late only join a later interval, but waits would be counted wrongly.
      plan.profiling->windows = {.length = interval_ns_,
                                 .flush_timeout_ns = kFlushTimeout,
                                 .ends_empty_ones = true,
                                 .trusts_silence = is_unbuffered || !weighs_waits(plan.weighing)};
      return plan;
    };
    Run(job, std::move(input)).read(planner, Run::Progress::hidden);
    const bool had_screen = screen.has_value();
    screen.reset();
    if (had_screen && !job.interrupts.has_stopped_input()) print();
    target.commit();
  }

  pipeline::PerfFlags perf_;
  std::string event_;
  u64 interval_ns_ = kSecond;
  std::optional<u64> most_rows_;
  bool children_ = false, prints_tables_ = false, uses_perf_ = false;
};
}  // namespace

CommandEntry top_command() {
  return {"top", "Watch the hottest functions of a running process or machine",
          "pipex top -p 1234\n"
          "pipex top --wall -p 1234 --hide '^std::'\n"
          "perf record -a -g -o - | pipex top",
          make_command<Top>};
}

}  // namespace pipex::cli
