#include <fmt/core.h>

#include <random>

#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(histories_test, Workspace)

namespace {
// Keeps, for each process, the name of the function on each page.
class NaiveModel {
 public:
  NaiveModel(const std::vector<Binary>& libraries, unsigned seed)
      : libraries_(libraries), random_(seed) {
    stream.comm(1, "init");
    tasks_[1].comm = "init";
    for (int step = 0; step < 400; ++step)
      act(std::next(tasks_.begin(), static_cast<int>(random_() % tasks_.size()))->first);
  }

  std::string rows() const {
    std::string text;
    for (const auto& [key, count] : counts_)
      text += fmt::format("{}{} {}", text.empty() ? "" : "; ", count, key);
    return text;
  }

  StreamBuilder stream;

 private:
  struct Task {
    std::string comm;
    std::map<u64, std::string> pages;
  };

  void act(i32 pid) {
    const auto choice = random_() % 20;
    const u64 page = random_() % 8;
    const auto child = static_cast<i32>(2 + random_() % 6);
    if (choice < 2 && child != pid) {
      if (tasks_.contains(child)) stream.exit(child);
      stream.fork(child, pid);
      tasks_[child] = tasks_[pid];
    } else if (choice == 2) {
      tasks_[pid] = {fmt::format("program{}", page), {}};
      stream.comm(pid, tasks_[pid].comm, true);
    } else if (choice == 3) {
      stream.round();
    } else if (choice < 9) {
      const u64 which = random_() % libraries_.size();
      const u64 first = random_() % 4;
      const u64 count = 1 + random_() % (4 - first);
      const Binary& library = libraries_[which];
      stream.map({pid, kBase + 4096 * page, 4096 * count,
                  library.symbols.at(fmt::format("f{}_{}", which, first)) - library.code_address +
                      library.code_offset,
                  library.path});
      for (u64 i = 0; i < count; ++i)
        tasks_[pid].pages[page + i] = fmt::format("f{}_{}", which, first + i);
    } else {
      stream.sample({.pid = pid, .ip = kBase + 4096 * page + 4});
      const Task& task = tasks_[pid];
      ++counts_[task.comm + ' ' + (task.pages.contains(page) ? task.pages.at(page) : "?")];
    }
  }

  const std::vector<Binary>& libraries_;
  std::mt19937 random_;
  std::map<i32, Task> tasks_;
  std::map<std::string, u64> counts_;
};
}  // namespace

BOOST_AUTO_TEST_CASE(random_histories_report_as_a_naive_model_does_after_every_inject_mode) {
  const std::vector libraries{library("0.so", {"f0_0", "f0_1", "f0_2", "f0_3"}),
                              library("1.so", {"f1_0", "f1_1", "f1_2", "f1_3"})};
  for (unsigned seed = 1; seed <= 12; ++seed) {
    const NaiveModel model(libraries, seed);
    BOOST_TEST(rows(model.stream.pipe(), "-s comm,sym") == model.rows(),
               fmt::format("seed {}", seed));
    for (const std::string mode : {"-B", "-b", "--buildid-all", "--mmap2-buildid-all", "-B -z"}) {
      BOOST_TEST(
          rows(run("pipex inject " + mode, model.stream.pipe()), "-s comm,sym") == model.rows(),
          fmt::format("seed {}, {}", seed, mode));
    }
  }
}

BOOST_AUTO_TEST_CASE(threads_outlive_their_leader_and_samples_follow_an_exit) {
  const Binary a = library("a.so", {"work"});
  StreamBuilder stream;
  stream.comm(7, "p")
      .map(a.code())
      .fork(7, 7, 70)
      .exit(7)
      .sample({.tid = 70, .ip = a.at("work")})
      .exit(7, 70)
      .sample({.tid = 70, .ip = a.at("work")});
  BOOST_TEST(rows(stream.pipe(), "-s tid,sym") == "2 70:p work");
  BOOST_TEST(contains(run("pipex report --tasks", stream.pipe()),
                      "         7        7       -1 |p\n         7       70        7 | p\n"));
}

BOOST_AUTO_TEST_CASE(one_tid_may_turn_up_in_two_processes_within_a_batch) {
  StreamBuilder stream;
  stream.sample({.pid = 7, .tid = -1}).sample({.pid = 8, .tid = -1}).sample({.pid = 7, .tid = -1});
  BOOST_TEST(run("pipex script -F pid | xargs", stream.pipe()) == "7 8 7\n");
  BOOST_TEST(rows(stream.pipe(), "-s tgid") == "2 7::-1; 1 8::-1");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
