#include "stages/chains/pass.h"

#include <fmt/core.h>

#include "pipeline/io/target.h"
#include "test/support/random_history.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(pass_test, Workspace)

namespace {
using pipeline::Detail;

// All that a profile says, with the numbers of its texts, frames, labels and entries.
std::string whole_text_of(const pipeline::Profile& profile, const pipeline::Timeline& timeline) {
  std::string text = fmt::format("{} to {}\n", profile.times.first, profile.times.last);
  for (const auto& total : profile.totals)
    text += fmt::format("total {}/{}\n", total.samples, total.period);
  for (u32 id = 0; id < profile.texts.size(); ++id)
    text += fmt::format("text {}\n", profile.texts[id]);
  for (u32 id = 0; id < profile.frames.size(); ++id) {
    const pipeline::ProfileFrame& frame = profile.frames[id];
    text += fmt::format("frame {} {} {} {}:{} {} {} at {}\n", frame.module, frame.offset,
                        frame.function, frame.file, frame.line, static_cast<int>(frame.mode),
                        frame.is_inlined, profile.frames.address_of(id));
  }
  for (u32 id = 0; id < profile.entries.size(); ++id) {
    const pipeline::ProfileEntry& entry = profile.entries[id];
    const pipeline::Label& label = profile.labels[entry.label];
    text += fmt::format("entry {} ({} {} {} {} {}) {}/{} {}:", entry.label, label.event, label.comm,
                        label.pid, label.tid, label.cpu, profile.entries.value(id).samples,
                        profile.entries.value(id).period, entry.leaf);
    for (auto at = entry.stack; at != 0; at = profile.stacks[at].caller)
      text += ' ' + std::to_string(profile.stacks[at].frame);
    text += '\n';
  }
  timeline.for_each(
      [&text](const auto& moment) { text += fmt::format("{} {}\n", moment.time, moment.entry); });
  return text;
}

stages::Plan plan_for_seed(unsigned seed) {
  constexpr std::array<pipeline::Details, 4> kDetails{
      {{Detail::comm, Detail::stacks},
       {Detail::thread, Detail::cpu},
       {Detail::thread, Detail::stacks, Detail::addresses, Detail::lines},
       {Detail::comm, Detail::stacks, Detail::names_only}}};
  stages::Plan plan{.tracking = stages::Plan::Tracking::for_samples, .counts_unnamed = true};
  plan.symbols.symfs = ".";
  plan.symbols.kallsyms = "kallsyms";
  plan.profiling = {.contents = {.details = kDetails[seed % 4], .keeps_timeline = seed % 2 == 0},
                    .deliver = {}};
  if (seed % 3 == 2) plan.profiling->most_frames = seed / 3;
  if (seed % 5 == 1) plan.selection.comms = {"init", "program1"};
  if (seed % 5 == 2) plan.selection.cpus = {{1, 2}};
  if (seed % 5 == 3) plan.selection.symbols = {"a1", "inner", "schedule"};
  if (seed % 5 == 4) plan.selection.dsos = {"b.so"};
  plan.selection.looks_at_callers = seed > 5;
  return plan;
}

std::string profile_by(stages::Plan plan, unsigned jobs, u64 limit) {
  pipeline::MemoryBudget budget(limit);
  pipeline::Messages messages([](const std::string&) {});
  pipeline::WorkerPool workers(jobs);
  std::string text;
  plan.profiling->deliver = [&text](const auto& profile, const auto& timeline, u64) {
    text = whole_text_of(profile, timeline);
  };
  stages::Pass pass({budget, messages, workers});
  pass.read(pipeline::Input::open("stream"), plan);
  return fmt::format("{}{} selected, {} unnamed", text, pass.sample_counts().selected,
                     pass.sample_counts().unnamed);
}
}  // namespace

BOOST_AUTO_TEST_CASE(for_random_histories_batches_give_the_profile_that_single_samples_give) {
  const auto libraries = RandomHistory::write_files(*this);
  for (unsigned seed = 0; seed < 10; ++seed) {
    // The first is long enough for many batches under the least limit.
    const auto stacks =
        seed == 7 ? RandomHistory::Stacks::dumps : RandomHistory::Stacks::callchains;
    write("stream",
          RandomHistory(libraries, seed, seed == 0 ? 24'000 : 2500, stacks).stream.pipe());
    stages::Plan plan = plan_for_seed(seed);
    const std::string counted = profile_by(plan, 8, seed % 3 == 0 ? 32 * kMiB : kGiB);
    // A dump of the records makes each sample pass the chain alone.
    pipeline::MemoryBudget budget(kGiB);
    pipeline::Target dump("/dev/null", budget);
    plan.record_dump = &dump.output();
    const std::string ordered = profile_by(plan, 1, kGiB);
    BOOST_TEST(occurrences(ordered, "entry") > 5U, fmt::format("seed {}", seed));
    BOOST_TEST(contains(ordered, seed % 5 == 4 ? "text b1\n" : "text a1\n"),
               fmt::format("seed {}", seed));
    BOOST_TEST((counted == ordered), fmt::format("seed {}", seed));
  }
}

BOOST_AUTO_TEST_CASE(more_addresses_than_the_locations_hold_change_nothing) {
  StreamBuilder stream;
  stream.map({7, kBase, 1 << 20, 0, "/missing"});
  for (u64 offset = 0; offset < 50'000; ++offset)
    stream.sample({.ip = kBase + offset * 7919 % 50'000});
  write("stream", stream.pipe());
  stages::Plan plan{.tracking = stages::Plan::Tracking::for_samples,
                    .profiling = {{.contents = {.details = Detail::names_only}, .deliver = {}}}};
  BOOST_TEST(contains(profile_by(plan, 2, 32 * kMiB), "entry 0 (0 0 0 0 0) 50000/50000 1:\n"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
