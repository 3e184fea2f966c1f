#include "pipeline/profile/profile.h"

#include "pipeline/profile/shrink_profile.h"
#include "test/support/checks.h"
#include "test/support/profile_text.h"

namespace pipex::test {

BOOST_AUTO_TEST_SUITE(profile_test)

namespace {
void add_stack(pipeline::Profile& profile, u32 event, std::initializer_list<const char*> stack,
               u64 period) {
  const pipeline::StringId name = profile.texts.intern("app");
  const std::array<formats::ElfSegment, 1> segments{{{0x1000, 0x401000, 0x1000, 0x1000}}};
  const u32 module = profile.add_module({name, name}, segments);
  pipeline::ProfileEntry entry{profile.labels.intern({.event = event, .comm = name})};
  for (const char* function : stack) {
    entry.leaf = profile.frames.intern(
        {.offset = 0x1010, .module = module, .function = profile.texts.intern(function)});
    entry.stack = profile.stacks.intern({entry.stack, entry.leaf});
  }
  profile.entries.value(profile.entries.intern(entry)) += {1, period};
  profile.total_of(event) += {1, period};
}
}  // namespace

BOOST_AUTO_TEST_CASE(merging_sums_like_events_and_keeps_unlike_ones_apart) {
  pipeline::Profile ours;
  ours.events = {{.name = "cycles"}};
  ours.quality.lost_samples = 2;
  add_stack(ours, 0, {"main", "parse"}, 10);
  pipeline::Profile theirs;
  theirs.events = {
      {.name = "faults", .group_name = "pair"}, {.name = "cycles"}, {.name = "misses"}};
  theirs.quality.lost_samples = 3;
  add_stack(theirs, 0, {"main", "parse"}, 1);
  add_stack(theirs, 1, {"main", "draw"}, 20);
  add_stack(theirs, 1, {"main", "parse"}, 30);

  ours.merge(theirs);
  theirs = {};
  BOOST_TEST(entries_of(ours) ==
             "cycles app main;parse 2/40\nfaults app main;parse 1/1\ncycles app main;draw 1/20\n");
  BOOST_TEST((ours.totals[0].period == 60 && ours.totals[1].period == 1));
  BOOST_TEST(ours.events[ours.events[2].leader].group_name == "pair");
  BOOST_TEST(ours.quality.lost_samples == 5U);
}

BOOST_AUTO_TEST_CASE(a_profile_merges_with_itself_and_two_events_of_one_name_stay_two) {
  pipeline::Profile profile;
  profile.events = {{.name = "cycles"}, {.name = "cycles", .leader = 1}};
  add_stack(profile, 0, {"main"}, 10);
  add_stack(profile, 1, {"main"}, 7);
  profile.merge(profile);
  BOOST_TEST(entries_of(profile) == "cycles app main 2/20\ncycles app main 2/14\n");
}

BOOST_AUTO_TEST_CASE(elf_addresses_survive_merging_and_shrinking) {
  pipeline::Profile first;
  add_stack(first, 0, {"main"}, 10);
  pipeline::Profile merged;
  merged.merge(first);
  std::vector<u32> new_ids;
  const pipeline::Profile pruned = pipeline::shrink_profile(merged, kMiB, {}, new_ids);
  BOOST_TEST(pruned.elf_address_of(pruned.frames[pruned.entries[0].leaf]).value_or(0) == 0x401010U);
  BOOST_TEST(!pruned.elf_address_of({}));
}

BOOST_AUTO_TEST_CASE(it_covers_its_window_or_else_the_times_of_its_samples) {
  pipeline::Profile profile;
  const auto covered = [&profile] {
    const pipeline::TimeSpan span = profile.window_or_times();
    return spaced(std::array{span.first, span.last, profile.times.length()});
  };
  BOOST_TEST(covered() == "0 0 0");
  profile.times.cover({30, 30});
  BOOST_TEST(covered() == "30 30 0");
  profile.times.cover({20, 25});
  BOOST_TEST(covered() == "20 30 10");
  profile.window = {10, 50};
  BOOST_TEST(covered() == "10 50 10");
}

BOOST_AUTO_TEST_CASE(times_of_two_boots_meet_by_the_wall_clock_and_else_lose_it) {
  const auto during = [](pipeline::TimeSpan times, u64 offset) {
    pipeline::Profile profile;
    profile.times = times;
    profile.wall_clock_offset_ns = offset;
    return profile;
  };
  pipeline::Profile all;
  all.merge(during({10, 20}, 5000));
  all.merge(during({100, 200}, 1000));
  BOOST_TEST(spaced(std::array{all.wall_clock_offset_ns, all.times.first, all.times.last}) ==
             "1000 100 4020");
  all.merge(during({50, 60}, 0));
  BOOST_TEST(spaced(std::array{all.wall_clock_offset_ns, all.times.first, all.times.last}) ==
             "0 50 4020");
}

BOOST_AUTO_TEST_CASE(pruning_to_nothing_keeps_the_totals_and_the_events) {
  pipeline::Profile profile;
  profile.events = {{.name = "cycles"}};
  add_stack(profile, 0, {"main", "parse"}, 10);
  add_stack(profile, 0, {"main", "draw"}, 5);
  std::vector<u32> new_ids;
  BOOST_TEST(entries_of(pipeline::shrink_profile(profile, 0, {}, new_ids)) ==
             "cycles [pruned] [pruned] 2/15\n");
  BOOST_TEST(spaced(new_ids) == "0 0");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
