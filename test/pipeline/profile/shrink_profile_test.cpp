#include <fmt/core.h>
#include <boost/test/unit_test.hpp>
#include <random>

#include "pipeline/profile/shrink_profile.h"
#include "test/support/workspace.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(shrink_profile_test, Workspace)

namespace {
// Recursive stacks of 200 functions, by ever different paths under `root`, in many threads.
void add_random_stacks(pipeline::Profile& profile, std::mt19937& random, int count) {
  profile.events = {{.name = "cycles"}};
  for (int i = 0; i < count; ++i) {
    pipeline::ProfileEntry entry{profile.labels.intern({.tid = static_cast<i32>(random() % 2000)})};
    for (u64 depth = 0, end = 2 + random() % 20; depth < end; ++depth) {
      const std::string name =
          depth == 0 ? "root" : fmt::format("f{}", random() % (1 + random() % 200));
      entry.leaf = profile.frames.intern(
          {.offset = 1 + random() % 50, .function = profile.texts.intern(name)});
      entry.stack = profile.stacks.intern({entry.stack, entry.leaf});
    }
    const pipeline::Weight weight{1, 1 + random() % 100};
    profile.entries.value(profile.entries.intern(entry)) += weight;
    profile.total_of(0) += weight;
  }
}

// Each function's own and total period.
auto weights_by_name(const pipeline::Profile& profile) {
  std::map<std::string_view, std::pair<u64, u64>> found;
  const auto name_of = [&profile](pipeline::FrameId frame) {
    return profile.texts[profile.frames[frame].function];
  };
  for (u32 id = 0; id < profile.entries.size(); ++id) {
    const pipeline::ProfileEntry& entry = profile.entries[id];
    const u64 period = profile.entries.value(id).period;
    found[name_of(entry.leaf)].first += period;
    std::set<std::string_view> names{name_of(entry.leaf)};
    for (auto stack = entry.stack; stack != 0; stack = profile.stacks[stack].caller)
      names.insert(name_of(profile.stacks[stack].frame));
    for (const std::string_view name : names) found[name].second += period;
  }
  for (u32 id = 0; id < profile.dropped_callers.size(); ++id)
    found[name_of(profile.dropped_callers[id].frame)].second +=
        profile.dropped_callers.value(id).period;
  return found;
}
}  // namespace

BOOST_AUTO_TEST_CASE(each_function_keeps_its_own_and_total_weight_however_often_it_is_pruned) {
  std::set<int> steps;
  for (const u64 bytes : {2000 * kKiB, 1200 * kKiB, 300 * kKiB}) {
    std::mt19937 random(1);
    std::mt19937 again(1);
    pipeline::Profile whole;
    pipeline::Profile pruned;
    for (int round = 0; round < 3; ++round) {
      add_random_stacks(whole, random, 1500);
      add_random_stacks(pruned, again, 1500);
      std::vector<u32> new_ids;
      pruned = pipeline::shrink_profile(pruned, bytes, {}, new_ids);
      BOOST_TEST(pruned.memory_use() <= bytes);
    }
    steps.insert(pruned.shrink_step);
    BOOST_TEST(pruned.dropped_functions.empty());
    auto kept = weights_by_name(pruned);
    kept.erase(pipeline::Profile::kPruned);
    BOOST_TEST((kept == weights_by_name(whole)));
  }
  BOOST_TEST(steps.size() > 1U);
}

BOOST_AUTO_TEST_CASE(threads_that_are_merged_keep_the_time_of_each_state) {
  using enum pipeline::ThreadState;
  pipeline::Profile profile;
  profile.events = {{.name = "wall"}};
  const auto frame = profile.frames.intern({.function = profile.texts.intern("main")});
  for (i32 tid = 0; tid < 6000; ++tid) {
    const u32 label =
        profile.labels.intern({.tid = tid, .state = tid % 3 == 0 ? running : sleeping});
    profile.entries.value(profile.entries.intern({label, frame, 0})) += {1, 10};
    profile.total_of(0) += {1, 10};
  }
  std::vector<u32> new_ids;
  const pipeline::Profile shrunk = pipeline::shrink_profile(profile, 300 * kKiB, {}, new_ids);
  BOOST_REQUIRE(shrunk.entries.size() == 2U);
  BOOST_TEST((shrunk.labels[shrunk.entries[0].label].state == running));
  BOOST_TEST(shrunk.entries.value(0).period == 20'000U);
  BOOST_TEST((shrunk.labels[shrunk.entries[1].label].state == sleeping));
  BOOST_TEST(shrunk.entries.value(1).period == 40'000U);
}

BOOST_AUTO_TEST_CASE(with_no_room_for_functions_the_heavy_ones_stay_and_the_loss_is_known) {
  pipeline::Profile profile;
  profile.events = {{.name = "cycles"}};
  for (u64 i = 0; i < 5000; ++i) {
    const auto frame =
        profile.frames.intern({.function = profile.texts.intern(fmt::format("f{}", i))});
    const pipeline::Weight weight{1, i == 4000 ? 1000U : 1U};
    profile.entries.value(profile.entries.intern({profile.labels.intern({}), frame, 0})) += weight;
    profile.total_of(0) += weight;
  }
  std::vector<u32> new_ids;
  const pipeline::Profile pruned = pipeline::shrink_profile(profile, 300 * kKiB, {}, new_ids);
  const auto found = weights_by_name(pruned);
  BOOST_TEST((found.at("f4000") == std::pair<u64, u64>(1000, 1000)));
  BOOST_TEST((found.at("[pruned]") == std::pair<u64, u64>(4999, 4999)));
  BOOST_TEST(static_cast<double>(pruned.dropped_functions.bytes()) == 4999.0 * 325,
             boost::test_tools::tolerance(0.15));
}

BOOST_AUTO_TEST_CASE(a_pruned_report_has_the_same_children_by_function_and_by_dso) {
  std::vector<std::string> names;
  while (names.size() < 20) names.push_back(fmt::format("f{}", names.size()));
  const std::array libraries{library("a.so", names), library("b.so", names)};
  StreamBuilder stream({.fields = formats::field::kCallchain});
  stream.map(libraries[0].code()).map(libraries[1].code(7, kBase + kGiB));
  std::mt19937 random(1);
  for (int i = 0; i < 8000; ++i) {
    std::vector<u64> callers(60);
    for (u64& caller : callers) {
      const u64 which = random() % 100 == 0 ? 1 : 0;
      caller = libraries[which].at(names[random() % 20], kBase + which * kGiB);
    }
    stream.sample({.ip = callers[9], .callers = callers});
  }
  write("in", stream.pipe());
  for (const std::string keys : {"dso,sym", "dso"}) {
    const std::string report = "pipex report -i in -g none -t , -s " + keys + " --memory-limit ";
    const Outcome tight = shell(report + "32M | grep -v pruned | tr -d ' ' | sort");
    BOOST_TEST(contains(tight.err, "each function's self and total time stay exact"));
    BOOST_TEST(tight.out == run(report + "1G | tr -d ' ' | sort"));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
