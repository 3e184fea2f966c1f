#include <boost/test/unit_test.hpp>
#include "formats/text/lines.h"
#include "pipeline/views/top/live_text.h"
#include "test/support/example.h"

namespace pipex::test {
namespace {
// A table after an interval of one second with one sample of 100 ms.
pipeline::LiveTable after_interval(const pipeline::LiveTable& before, std::string_view stack) {
  pipeline::Profile profile;
  profile.events = {{.name = "cpu-clock", .counts_nanoseconds = true}};
  profile.window = {0, 1'000'000'000};
  pipeline::ProfileEntry entry{profile.labels.intern({})};
  for (const std::string_view name : formats::split(stack, ";")) {
    entry.leaf = profile.frames.intern({.function = profile.texts.intern(name)});
    entry.stack = profile.stacks.intern({entry.stack, entry.leaf});
  }
  profile.entries.intern(entry, profile.total_of(0) = {1, 100'000'000});
  pipeline::Messages messages;
  pipeline::EventChoice events("");
  events.choose(messages, profile);
  return {profile, events, before, 0.5};
}
}  // namespace

BOOST_AUTO_TEST_SUITE(live_table_test)

BOOST_AUTO_TEST_CASE(old_samples_fade_and_recursion_counts_once) {
  const pipeline::LiveTable table =
      after_interval(after_interval({}, "main;old"), "main;new;main;new");
  BOOST_TEST(
      squeezed(pipeline::live_table_text(table, true, 9)) ==
      "# cpu-clock: 1 samples/s, 0.10 CPUs, 0 lost; # Self Children Shared Object Symbol; "
      "0.00% 100.00% [unknown] main; 66.67% 66.67% [unknown] new; 33.33% 33.33% [unknown] old");
}

BOOST_AUTO_TEST_CASE(what_has_faded_is_forgotten) {
  pipeline::LiveTable table;
  for (int second = 0; second < 200; ++second)
    table = after_interval(table, "main;f" + std::to_string(second));
  BOOST_TEST(table.functions.size() < 20U);
  BOOST_TEST(table.calls.size() < 20U);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
