#include <fmt/core.h>

#include <random>

#include "pipeline/io/target.h"
#include "pipeline/symbols/address_index.h"
#include "pipeline/views/report/report_printer.h"
#include "test/support/stage_test.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(memory_test, StageTest)

namespace {
class RandomEvictor final : public pipeline::Stage {
 public:
  RandomEvictor(pipeline::Context& context, unsigned seed) : context_(context), random_(seed) {}
  void on_batch(const pipeline::Batch& batch) override {
    for (const auto& event : batch.events) {
      if (random_() % 3 == 0) context_.dsos.evict_for(~u64{0} / 2);
      if (random_() % 7 == 0) context_.locations.start_new_table();
      Stage::on_batch({{&event, 1}});
    }
  }

 private:
  pipeline::Context& context_;
  std::mt19937 random_;
};

// With a seed of zero, nothing is evicted.
std::string report_with_evictions(unsigned seed, pipeline::Messages& messages) {
  pipeline::MemoryBudget budget(kGiB);
  pipeline::WorkerPool workers;
  const pipeline::Services services{budget, messages, workers};
  pipeline::Recording recording(budget);
  pipeline::SymbolOptions symbols;
  symbols.lines = true;
  pipeline::Context context(services, recording, symbols);
  const stages::StageParts parts(context);
  pipeline::Target target("report", budget);
  pipeline::ReportOptions shape;
  shape.columns = shape.order = {pipeline::find_column("sample"), pipeline::find_column("sym"),
                                 pipeline::find_column("srcline")};
  pipeline::Selection everything;
  pipeline::ProfileBuilder builder(
      budget, {.details = {pipeline::Detail::stacks, pipeline::Detail::lines}}, {}, everything);
  const auto print = [&](const auto& profile, const auto&, u64) {
    pipeline::print_report(profile, shape, services, target.output());
  };
  pipeline::SampleChain samples(budget, workers);
  samples.add<stages::SampleDecoder>(recording);
  samples.add<stages::Symbolizer>(parts, pipeline::WantedFrames());
  samples.add<stages::SampleAggregator>(parts, stages::SampleAggregator::Options{print}, builder);
  samples.add<stages::StackInserter>(builder);
  pipeline::Chain chain;
  chain.add<stages::ProcessTracker>(parts);
  if (seed != 0) chain.add<RandomEvictor>(context, seed);
  chain.add<stages::SampleBatcher>(parts, stages::SampleBatcher::Options{.holds_no_records = true},
                                   samples);
  pipeline::read_recording(pipeline::Input::open("stream"), services, recording, chain.head());
  target.commit();
  BOOST_TEST((context.dsos.counts().reloaded > 50) == (seed != 0));
  return Workspace::read("report");
}
}  // namespace

BOOST_AUTO_TEST_CASE(evicting_at_random_moments_changes_no_report) {
  std::vector<Binary> libraries;
  StreamBuilder stream({.fields = formats::field::kCallchain});
  for (u64 i = 0; i < 4; ++i) {
    libraries.push_back(library(fmt::format("{}.so", i),
                                {fmt::format("first{}", i), fmt::format("second{}", i)}, "-g"));
    stream.map(libraries.back().code(7, kBase + (i << 24)));
  }
  std::mt19937 random(2);
  const auto place = [&] {
    const u64 i = random() % 4;
    return libraries[i].at(fmt::format("{}{}", random() % 2 == 0 ? "first" : "second", i),
                           kBase + (i << 24)) +
           random() % 12;
  };
  for (int i = 0; i < 300; ++i) stream.sample({.ip = place(), .callers = {place(), place()}});
  write("stream", stream.pipe());
  const std::string wanted = report_with_evictions(0, messages);
  BOOST_TEST(contains(wanted, "second3  source:2"));
  for (unsigned seed = 1; seed <= 5; ++seed)
    BOOST_TEST(report_with_evictions(seed, messages) == wanted);
}

BOOST_AUTO_TEST_CASE(a_spilled_index_answers_from_disk) {
  pipeline::AddressIndex index({budget, context.scratch});
  for (const u32 odd : {0U, 1U}) {
    std::vector<pipeline::AddressEntry> entries;
    for (u32 i = odd; i < 2000; i += 2) entries.push_back({u64{16} * i, 8, i});
    index.add_segment(entries);
  }
  BOOST_TEST(budget.used(pipeline::Owner::dsos) == 32000U);
  BOOST_TEST(index.spill());
  BOOST_TEST(budget.used(pipeline::Owner::dsos) == 0U);
  BOOST_TEST(index.find(16 * 1537 + 7).value_or(pipeline::AddressEntry()).ref == 1537U);
  BOOST_TEST(!index.find(16 * 1537 + 8));
}

BOOST_AUTO_TEST_CASE(exited_processes_and_their_dsos_are_forgotten) {
  StreamBuilder stream;
  for (i32 pid = 100; pid < 6100; ++pid)
    stream.fork(pid, 1)
        .map({pid, 0x1000, 0x1000, 0, fmt::format("/gone/{}", pid)})
        .exit(pid)
        .round();
  chain.add<stages::ProcessTracker>(parts);
  feed(stream.pipe());
  BOOST_TEST(context.machines.host().thread_identities().size() == 4097U);
  BOOST_TEST(context.dsos.size() < 4500U);
}

BOOST_AUTO_TEST_CASE(the_default_limit_is_half_of_the_tightest_cgroup) {
  run("mkdir -p root/ci/job; echo max >root/ci/job/memory.max; echo 209715200 >root/ci/memory.max; "
      "echo 0::/ci/job >member");
  BOOST_TEST(pipeline::MemoryBudget::default_limit(pipeline::Cgroup("member", "root")) ==
             100 * kMiB);
  BOOST_TEST(pipeline::MemoryBudget::default_limit(pipeline::Cgroup("member", "absent")) == kGiB);
}

BOOST_AUTO_TEST_CASE(a_pruned_picture_keeps_its_total) {
  const Binary a = library("a.so", {"heavy", "light"});
  StreamBuilder stream({.fields = formats::field::kCallchain});
  stream.map(a.code()).sample({.ip = a.at("heavy"), .period = 1000, .callers = {a.at("light")}});
  std::mt19937 random(3);
  for (int i = 0; i < 12000; ++i) {
    std::vector<u64> callers(60);
    for (u64& caller : callers) caller = a.at(random() % 2 == 0 ? "heavy" : "light");
    stream.sample({.ip = a.at("light"), .callers = callers});
  }
  const Outcome outcome =
      shell("pipex export --format flamegraph --memory-limit 32M", stream.pipe());
  BOOST_TEST(contains(outcome.out, "<title>all (12001 samples, 100.00%)"));
  BOOST_TEST(contains(outcome.out, "<title>[pruned] ("));
  BOOST_TEST(contains(outcome.err, "[pruned]"));
#ifndef PIPEX_SANITIZED
  run("/usr/bin/time -f %M -o peak pipex export -o a.svg --memory-limit 32M", stream.pipe());
  BOOST_TEST(std::stoull(read("peak")) * kKiB <= 32 * kMiB);
#endif
}

BOOST_AUTO_TEST_CASE(many_libraries_need_few_descriptors) {
  const Binary a = library("a.so", {"work"});
  run("for i in {0..99}; do cp a.so $i.so; done");
  StreamBuilder stream;
  for (u64 i = 0; i < 100; ++i)
    stream.map({7, kBase + (i << 24) + a.code_address, a.code_size, a.code_offset,
                path(fmt::format("{}.so", i))});
  for (u64 i = 0; i < 100; ++i) stream.sample({.ip = a.at("work", kBase + (i << 24))});
  BOOST_TEST(run("ulimit -n 40; pipex export --format folded", stream.pipe()) == ":7;work 100\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
