#include "pipeline/recorder/initial_records.h"

#include <csignal>
#include <future>
#include <thread>

#include "test/support/recorded.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(initial_records_test, Recorded, *needs_perf_events())

BOOST_AUTO_TEST_CASE(a_thread_that_is_ending_has_its_name_or_no_status) {
  std::set<std::string> names;
  for (int round = 0; round < 100; ++round) {
    std::promise<i32> started;
    std::promise<void> seen;
    const std::jthread thread([&started, is_seen = seen.get_future(), round] {
      ::pthread_setname_np(::pthread_self(), "brief");
      started.set_value(::gettid());
      is_seen.wait();
      ::usleep(round);
    });
    const i32 tid = started.get_future().get();
    names.insert(pipeline::status_of(tid).value().name);
    seen.set_value();
    while (const auto status = pipeline::status_of(tid)) names.insert(status->name);
  }
  BOOST_TEST((names == std::set<std::string>{"brief"}));
}

BOOST_AUTO_TEST_CASE(the_maps_are_whole_though_the_threads_that_show_them_end) {
  program("relay", R"(
void* next(void* none) {
  pthread_t thread;
  while (unlink("go")) usleep(1000);
  pthread_create(&thread, 0, next, 0);
  return 0;
}
int main(void) {
  pthread_t thread;
  alarm(60);
  char* pages = mmap((void*)0x10000000, 4096 * 1000, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int i = 0; i < 1000; i += 2) mprotect(pages + 4096 * i, 4096, PROT_READ | PROT_EXEC);
  pthread_create(&thread, 0, next, 0);
  pthread_exit(0);
})",
          "-include sys/mman.h");
  const i32 pid = std::stoi(
      run("./relay >/dev/null 2>&1 & until grep -q zombie /proc/$!/status; do :; done; echo $!"));
  const auto replace_thread = [&] {
    std::set<i32> others = pipeline::threads_of(pid);
    others.erase(pid);
    write("go", "");
    while (pipeline::status_of(*others.begin())) ::usleep(1000);
  };
  pipeline::Messages messages([](const std::string&) {});
  const pipeline::EventPlan plan({{}, pipeline::Weighing::periods}, messages);
  int records = 0;
  std::set<u64> starts;
  bool has_program = false;
  pipeline::add_running_process(plan, pid, {}, [&](Bytes record) {
    // Before the maps are read, and then among them.
    if (++records == 1 || records == 10) replace_thread();
    if (formats::record_type(formats::load<u32>(record.data())) != formats::RecordType::mmap2)
      return;
    const auto map = formats::MmapRecord::decode(record);
    has_program = has_program || map.path.ends_with("/relay");
    if (map.path == "//anon") starts.insert(map.start);
  });
  ::kill(pid, SIGKILL);
  BOOST_TEST(has_program);
  BOOST_TEST(starts.size() == 500U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
