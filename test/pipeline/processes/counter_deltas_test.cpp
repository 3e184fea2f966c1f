#include <boost/test/unit_test.hpp>

#include "formats/perf/attr.h"
#include "test/support/workspace.h"

namespace pipex::test {
namespace {

// Its event has the flag `inherit`, and its samples the value and the ID of their counter.
StreamBuilder with_inherited_counter() {
  return StreamBuilder({.fields = formats::field::kRead,
                        .flags = u64{1} << static_cast<unsigned>(formats::Attr::Flag::inherit),
                        .read_format = formats::read_format::kId});
}

StreamBuilder::SampleFields counted_by(i32 tid, u64 total) {
  return {.pid = 7, .tid = tid, .counters = {total, 1}};
}

constexpr const char* kPeriods = "pipex script -F period | xargs";

}  // namespace

BOOST_FIXTURE_TEST_SUITE(counter_deltas_test, Workspace)

BOOST_AUTO_TEST_CASE(the_counter_of_a_whole_cpu_is_shared_by_its_threads) {
  const auto opened_for = [](i64 tid) {
    StreamBuilder stream = with_inherited_counter();
    stream.raw(RecordType::id_index, 0,
               stream.fields().put(u64{1}).put(u64{1}).put_zeros(16).put(tid));
    return stream.sample(counted_by(7, 10))
        .sample(counted_by(8, 30))
        .sample(counted_by(7, 35))
        .pipe();
  };
  BOOST_TEST(run(kPeriods, opened_for(-1)) == "10 20 5\n");
  BOOST_TEST(run(std::string("pipex filter --tid 7 | ") + kPeriods, opened_for(-1)) == "10 5\n");
  BOOST_TEST(run(kPeriods, opened_for(7)) == "10 30 25\n");
}

BOOST_AUTO_TEST_CASE(a_thread_that_execs_keeps_its_counter_under_its_leaders_tid) {
  StreamBuilder stream = with_inherited_counter();
  stream.fork(7, 7, 8).sample(counted_by(7, 10)).sample(counted_by(8, 100)).exit(7);
  // The kernel changes the TID some time before it reports the exec.
  stream.sample(counted_by(7, 101)).comm(7, "new", true).sample(counted_by(7, 103));
  BOOST_TEST(run(kPeriods, stream.pipe()) == "10 100 1 2\n");
}

BOOST_AUTO_TEST_CASE(a_new_thread_with_an_old_tid_has_a_new_counter) {
  StreamBuilder stream = with_inherited_counter();
  stream.fork(7, 7, 8).sample(counted_by(8, 10)).exit(7, 8);
  stream.fork(7, 7, 8).sample(counted_by(8, 11));
  BOOST_TEST(run(kPeriods, stream.pipe()) == "10 11\n");
}

BOOST_AUTO_TEST_CASE(a_live_threads_counter_outlasts_those_of_many_others) {
  StreamBuilder stream = with_inherited_counter();
  stream.fork(7, 7, 8).sample(counted_by(8, 100)).exit(7).comm(7, "new", true);
  for (i32 tid = 100; tid < 20'000; ++tid)
    stream.fork(7, 7, tid).sample(counted_by(tid, 1)).exit(7, tid);
  BOOST_TEST(run("pipex script -F period --tid 7 | xargs",
                 stream.sample(counted_by(7, 103)).pipe()) == "3\n");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
