#include <fmt/core.h>
#include <pipex/pipex.h>

#include <numeric>
#include <thread>

#include "test/support/checks.h"
#include "test/support/example.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(api_test, Example)

namespace {
std::string text_of_samples(const Samples& samples) {
  std::string text = fmt::format("{} {} {}", samples.event, samples.command, samples.tid);
  for (const StackFrame& frame : samples.stack)
    text += fmt::format(" {}{}:{}", frame.function, frame.is_inlined ? "*" : "", frame.line);
  return text + fmt::format(" {}/{}\n", samples.count, samples.period);
}

std::string text_of_profile(const Profile& profile) {
  std::string text;
  profile.for_each([&text](const Samples& samples) { text += text_of_samples(samples); });
  return text;
}

class Watcher final : public SampleStage {
 public:
  explicit Watcher(std::function<bool(const Samples&)> keeps) : keeps_(std::move(keeps)) {}
  bool on_sample(const Samples& sample, const Moment& moment) override {
    BOOST_TEST(moment.time_ns > 1'000'000'000U);
    seen += text_of_samples(sample);
    return keeps_(sample);
  }
  void on_end() override { seen += "end"; }

  std::string seen;

 private:
  std::function<bool(const Samples&)> keeps_;
};
}  // namespace

BOOST_AUTO_TEST_CASE(a_profile_outlives_its_engine_its_recording_and_its_binaries) {
  write("in", profile());
  const Profile made = Engine().read("in");
  run("rm in app libc.so");
  BOOST_TEST(text_of_profile(made) ==
             "cpu-clock:HG app 7 alloc:10 parse:20 main:10 4/80\n"
             "cpu-clock:HG app 7 alloc:10 draw:30 main:10 1/40\n"
             "cpu-clock:HG app 7 parse:20 main:10 2/50\n"
             "cpu-clock:HG app 7 draw:30 main:10 3/30\n");
  const Profile::Event event = made.events().at(0);
  BOOST_TEST(fmt::format("{} {} {} {}", event.name, event.unit, event.count, event.period) ==
             "cpu-clock:HG nanoseconds 10 200");
  made.for_each([this](const Samples& samples) {
    const StackFrame& root = samples.stack.back();
    BOOST_TEST(root.module == app.path);
    BOOST_TEST(root.build_id == app.build_id_hex);
    BOOST_TEST(root.address.value_or(0) == 0x1003U);
  });
}

BOOST_AUTO_TEST_CASE(what_it_writes_is_what_the_commands_write) {
  write("in", inlined_profile());
  const Profile made = Engine().read("in");
  for (const std::string name : {"out.folded", "out.svg", "out.pb.gz"}) {
    made.write("api." + name);
    run("pipex export -i in -o " + name);
    BOOST_TEST((read("api." + name) == read(name)), name);
  }
  made.write("named", Profile::Format::folded, "cpu-clock");
  BOOST_TEST(read("named") == "app;main;host;outer;inner 1\n");
  BOOST_TEST(thrown_by<std::runtime_error>([&] { made.write("a.json"); }) ==
             "a.json does not end in .folded, .svg, .pprof or .pb.gz; name a format");
  BOOST_TEST(thrown_by<std::runtime_error>([&] { made.write("a.svg", {}, "cycles"); }) ==
             "the profile has no unique event named 'cycles'; it has cpu-clock:HG");
}

BOOST_AUTO_TEST_CASE(a_stage_sees_what_the_profile_would_hold_and_may_drop_it) {
  write("in", inlined_profile());
  Watcher keeper([](const Samples&) { return true; });
  Watcher dropper([](const Samples&) { return false; });
  Watcher starved([](const Samples&) { return true; });
  const Engine engine;
  const std::string held = text_of_profile(engine.read("in", {.stages = {keeper}}));
  BOOST_TEST(held == "cpu-clock:HG app 7 inner*:2 outer*:3 host:4 main:10 1/1\n");
  BOOST_TEST(keeper.seen == held + "end");
  BOOST_TEST(text_of_profile(engine.read("in", {.stages = {dropper, starved}})) == "");
  BOOST_TEST(starved.seen == "end");
}

BOOST_AUTO_TEST_CASE(options_select_and_name_as_the_flags_do) {
  write("in", started().sample(in(kPaint)).sample(in("main;alloc")).pipe());
  std::string warnings;
  const Engine engine(
      {.jobs = 1, .on_warning = [&warnings](const std::string& line) { warnings += line; }});
  BOOST_TEST(text_of_profile(engine.read("in", {.demangle = false, .dsos = {"app"}})) ==
             "cpu-clock:HG app 7 _ZN2ui5paintEv:40 1/1\n");
  BOOST_TEST(
      engine.read("in", {.pids = {7}, .tids = {7}, .symbols = {"alloc"}}).events()[0].count == 1U);
  BOOST_TEST(warnings == "");
  BOOST_TEST(engine.read("in", {.comms = {"other"}}).events()[0].count == 0U);
  BOOST_TEST(warnings == "pipex: warning: the selection matches no samples");
  BOOST_TEST(thrown_by<std::runtime_error>([&] { engine.read("in", {.symfs = "absent"}); }) ==
             "cannot read absent: No such file or directory");
  BOOST_TEST(thrown_by<std::runtime_error>([] { Engine({.memory_limit = 5}); }) ==
             "a memory limit of 5 bytes is too small; the minimum is 32 MiB");
}

BOOST_AUTO_TEST_CASE(damage_is_thrown_with_all_that_came_before) {
  const std::string whole = profile();
  write("in", whole.substr(0, whole.size() - 3));
  try {
    Engine().read("in");
    BOOST_FAIL("it was read");
  } catch (const DamagedRecording& damage) {
    BOOST_TEST(contains(damage.what(), "in: byte "));
    BOOST_TEST(damage.salvaged().events()[0].count == 9U);
  }
}

BOOST_AUTO_TEST_CASE(warnings_are_not_lost_if_a_stage_throws) {
  write("in", StreamBuilder({.foreign = true}).sample({}).file(true, {{40, "body"}}));
  std::string warnings;
  const Engine engine({.on_warning = [&warnings](const std::string& line) { warnings += line; }});
  struct Thrower final : SampleStage {
    bool on_sample(const Samples&, const Moment&) override { throw std::runtime_error("enough"); }
  } thrower;
  BOOST_TEST(thrown_by<std::runtime_error>([&] { engine.read("in", {.stages = {thrower}}); }) ==
             "enough");
  BOOST_TEST(warnings == "pipex: warning: header feature 40 is left out: its layout is not known");
}

BOOST_AUTO_TEST_CASE(recordings_share_one_engine_nested_and_side_by_side) {
  write("in", profile());
  const Engine engine({.memory_limit = 32 * kMiB, .jobs = 3});
  std::optional<Profile> inner;
  Watcher nester([&](const Samples&) {
    if (!inner) inner = engine.read("in");
    return true;
  });
  std::optional<Profile> beside;
  std::thread other([&] { beside = engine.read("in"); });
  Profile all = engine.read("in", {.stages = {nester}});
  other.join();
  all.merge(*inner);
  all.merge(*beside);
  all.write("all.folded");
  BOOST_TEST(
      read("all.folded") ==
      "app;main;draw 90\napp;main;draw;alloc 120\napp;main;parse 150\napp;main;parse;alloc 240\n");
}

BOOST_AUTO_TEST_CASE(a_merge_that_outgrows_the_limit_is_pruned_with_exact_totals) {
  std::string warnings;
  const Engine engine({.memory_limit = 32 * kMiB,
                       .on_warning = [&warnings](const std::string& line) { warnings += line; }});
  std::optional<Profile> all;
  for (u64 part = 0; part < 5; ++part) {
    StreamBuilder stream = started();
    for (u64 i = 0; i < 700; ++i) {
      std::vector<u64> strays(50);
      std::iota(strays.begin(), strays.end(), 50 * (700 * part + i));
      stream.sample({.ip = at("main"), .callers = strays});
    }
    write("in", stream.pipe());
    Profile next = engine.read("in");
    BOOST_TEST(!contains(warnings, "[pruned]"));
    if (all) all->merge(next);
    if (!all) all = std::move(next);
  }
  BOOST_TEST(contains(warnings, "[pruned]"));
  BOOST_TEST(all->events()[0].count == 3500U);
}

BOOST_AUTO_TEST_CASE(too_many_jobs_are_refused) {
  BOOST_TEST(thrown_by<std::runtime_error>([] { Engine({.jobs = 257}); }) ==
             "257 jobs are too many; the most is 256");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
