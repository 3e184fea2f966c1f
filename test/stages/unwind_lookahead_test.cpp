#include "stages/unwind_lookahead.h"

#include "test/support/stage_test.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(unwind_lookahead_test, StageTest)

#ifdef __x86_64__
namespace {
// Stands in for the unwinder, and notes what became of each sample's walk.
class WalkWatcher final : public pipeline::Stage {
 public:
  WalkWatcher(pipeline::Context& context, const pipeline::CurrentUnwindJob& ahead)
      : context_(context), ahead_(ahead) {}
  void on_batch(const pipeline::Batch& batch) override {
    for (const pipeline::Event& event : batch.events) {
      if (!event.is_sample()) continue;
      const auto& maps = context_.tasks.thread_of(event).process->maps;
      const auto walked = ahead_.job != nullptr
                              ? ahead_.job->walk_of(event, maps, context_.unwind_rules)
                              : std::nullopt;
      depths += walked ? static_cast<char>('0' + walked->frames.size() - 1) : '-';
      context_.unwind_rules.at(maps, context_.recording.layout(event).ip(event.data), 16);
    }
    Stage::on_batch(batch);
  }

  std::string depths;

 private:
  pipeline::Context& context_;
  const pipeline::CurrentUnwindJob& ahead_;
};
}  // namespace

BOOST_AUTO_TEST_CASE(walks_outlast_maps_of_data_but_not_of_code_and_the_stream_keeps_its_order) {
  const Binary a =
      compile("a.so", ".globl work; work: .cfi_startproc; .fill 16,1,0x90; .cfi_endproc",
              "gcc -x assembler -shared -nostdlib");
  StreamBuilder stream(
      {.fields = formats::field::kRegsUser | formats::field::kStackUser, .user_registers = 0x1c0});
  stream.feature(formats::feature::kArch, "x86_64").map(a.code());
  StreamBuilder::SampleFields sample{.ip = a.at("work"),
                                     .registers = {0, 0x7ffc0000, a.at("work")},
                                     .stack = {a.at("work"), a.at("work")}};
  sample.stack.resize(4000);
  for (u64 i = 0; i < 400; ++i) {
    if (i == 200) stream.map({7, 0x1000, 0x1000, 0, "//anon", 3}).round();
    if (i == 250) stream.map({7, 0x2000, 0x1000, 0, "/plugin"});
    sample.time = i + 1;
    stream.sample(sample);
  }
  pipeline::MemoryBudget roomy(kGiB);
  pipeline::CurrentUnwindJob ahead;
  pipeline::Chain own;
  own.add<stages::UnwindLookahead>(
      stages::UnwindLookahead::Parts{recording, context.tasks, context.unwind_rules, roomy,
                                     workers},
      ahead);
  own.add<stages::ProcessTracker>(parts);
  const std::string& depths = own.add<WalkWatcher>(context, ahead).depths;
  const Trace& end = own.add<Trace>();
  write("stream", stream.pipe());
  pipeline::read_recording(pipeline::Input::open("stream"), services, recording, own.head());

  BOOST_TEST(contains(end.text, " 199 200 MMAP2 | 201 202 "));
  BOOST_TEST(end.text.ends_with(" 399 400"));
  BOOST_TEST(depths.substr(0, 10) == "----------");
  BOOST_TEST(depths.substr(150, 110) == std::string(100, '3') + "----------");
  BOOST_TEST(depths.substr(350, 10) == "3333333333");
}
#else
BOOST_AUTO_TEST_CASE(records_pass) {
  pipeline::CurrentUnwindJob ahead;
  chain.add<stages::UnwindLookahead>(parts, ahead);
  BOOST_TEST(trace(StreamBuilder().sample({.time = 5}).pipe()) == "5");
}
#endif

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
