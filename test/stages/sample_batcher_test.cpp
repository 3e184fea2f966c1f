#include <fmt/core.h>

#include <boost/test/unit_test.hpp>

#include "test/support/stage_test.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(sample_batcher_test, StageTest)

using pipeline::SampleBatch;
using Runs = pipeline::SampleStage::Runs;

BOOST_AUTO_TEST_CASE(one_batch_holds_the_name_and_the_maps_that_each_sample_had) {
  StreamBuilder stream({.fields = formats::field::kCallchain | formats::field::kCpu});
  const StreamBuilder::SampleFields sample{.ip = 0x1004, .period = 5, .callers = {8, 9}, .cpu = 3};
  stream.comm(7, "old").map({7, 0x1000, 0x1000, 0, "/before"}).sample(sample).sample(sample);
  stream.comm(7, "new", true)
      .sample(sample)
      .map({7, 0x1000, 0x1000, 0, "/after"})
      .sample(sample)
      .exit(7);
  std::string seen;
  sample_chain.add<Probe>([&seen](SampleBatch& batch) {
    for (const pipeline::Sample& next : batch.samples) {
      const pipeline::SampledThread& thread = batch.thread_of(next);
      const pipeline::Map* map = thread.maps.find(next.address);
      seen += fmt::format("{} {} {} {} {} {}; ", next.thread, thread.comm,
                          map != nullptr ? map->dso->path : "-", next.period, next.cpu,
                          next.chain().size());
    }
    seen += batch.samples.empty() ? "" : "|";
  });
  feed_samples(stream.pipe());
  BOOST_TEST(seen ==
             "0 old /before 5 3 4; 0 old /before 5 3 4; 1 new - 5 3 4; 2 new /after 5 3 4; |");
}

BOOST_AUTO_TEST_CASE(threads_with_the_same_maps_share_a_space) {
  StreamBuilder stream;
  stream.map({7, 0x1000, 0x1000, 0, "/app"})
      .fork(7, 7, 70)
      .fork(8, 7)
      .map({8, 0x5000, 0x1000, 0, "/other"});
  stream.sample({}).sample({.pid = 8}).sample({.tid = 70});
  std::string spaces;
  sample_chain.add<Probe>([&spaces](SampleBatch& batch) {
    for (const pipeline::SampledThread& thread : batch.threads)
      spaces += fmt::format("{}:{} ", thread.tid, thread.space);
  });
  feed_samples(stream.pipe());
  BOOST_TEST(spaces == "7:0 8:1 70:0 ");
}

BOOST_AUTO_TEST_CASE(a_stage_on_the_main_thread_sees_the_tracker_as_it_was_and_all_records) {
  StreamBuilder stream;
  stream.comm(7, "old").sample({}).comm(7, "new").sample({}).sample({});
  std::string seen;
  sample_chain.add<Probe>(
      [&, main_thread = std::this_thread::get_id()](SampleBatch& batch) {
        if (batch.samples.empty()) return;
        seen += fmt::format("{} {} of {}{}; ", context.tasks.host().thread(7, 7).comm,
                            batch.samples.size(), batch.events.size(),
                            std::this_thread::get_id() == main_thread ? "" : " elsewhere");
      },
      Runs::on_main_thread);
  feed_samples(stream.pipe());
  BOOST_TEST(seen == "old 1 of 2; new 2 of 3; ");
}

BOOST_AUTO_TEST_CASE(a_change_waits_only_for_the_samples_of_its_own_generated_code) {
  StreamBuilder stream;
  stream.map({7, 0x1000, 0x1000, 0, "//anon"})
      .comm(8, "other")
      .sample({})
      .exit(8)
      .sample({})
      .exit(7)
      .sample({.pid = 9});
  std::string sizes;
  sample_chain.add<Probe>([&sizes](SampleBatch& batch) {
    sizes += batch.samples.empty() ? "" : std::to_string(batch.samples.size());
  });
  feed_samples(stream.pipe());
  BOOST_TEST(sizes == "21");
}

BOOST_AUTO_TEST_CASE(stages_hear_of_a_file_that_changes_and_not_of_tasks) {
  class Listener final : public pipeline::SampleStage {
   public:
    Contract contract() const override { return {"listener", Runs::in_order}; }
    void process(SampleBatch& batch) override { heard += std::string(batch.samples.size(), 's'); }
    void before_change(pipeline::Change change) override {
      if (change.kind != pipeline::Change::Kind::header)
        heard += change.kind == pipeline::Change::Kind::files ? 'F' : 'T';
    }

    std::string heard;
  };
  StreamBuilder stream;
  stream.sample({}).comm(7, "app").sample({}).build_id("0123456789", "/app").sample({});
  stream.side(RecordType::namespaces, 0,
              stream.fields().put(7).put(7).put(u64{6}).put_zeros(88).put(u64{1}));
  stream.sample({}).map({7, 0x1000, 0x1000, 0, "/in/a/container"}).sample({});
  const Listener& listener = sample_chain.add<Listener>();
  feed_samples(stream.pipe());
  BOOST_TEST(listener.heard == "ssFssFs");
}

BOOST_AUTO_TEST_CASE(a_pause_saves_the_names_of_a_binary_that_is_then_rewritten) {
  class Rewriter final : public pipeline::Stage {
    void on_round() override {
      Stage::on_pause();
      Workspace::write("a.so", "another program");
    }
  };
  const Binary a = library("a.so", {"work"});
  chain.add<Rewriter>();
  std::string names;
  sample_chain.add<stages::Symbolizer>(parts, pipeline::WantedFrames());
  sample_chain.add<Probe>([&names](SampleBatch& batch) {
    for (const pipeline::Sample& sample : batch.samples)
      names += batch.leaf_of(sample).location->name().text;
  });
  feed_samples(StreamBuilder().map(a.code()).sample({.ip = a.at("work")}).round().pipe());
  BOOST_TEST(read("a.so") == "another program");
  BOOST_TEST(names == "work");
}

BOOST_AUTO_TEST_CASE(the_maps_of_exited_processes_are_not_kept_for_long) {
  StreamBuilder stream;
  for (i32 pid = 100; pid < 150; ++pid) {
    stream.comm(7, "again", true);
    for (u64 i = 0; i < 1000; ++i) stream.map({7, kBase + i * 0x2000, 0x1000, 0, "/gone"});
    stream.sample({.ip = kBase});
  }
  pipeline::SampleCounts counts;
  sample_chain.add<stages::SampleCounter>(counts);
  feed_samples(stream.pipe());
  BOOST_TEST(counts.selected == 50U);
  BOOST_TEST(budget.peak(pipeline::Owner::processes) < 2 * kMiB);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
