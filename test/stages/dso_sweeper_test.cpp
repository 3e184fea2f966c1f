#include "stages/dso_sweeper.h"

#include "test/support/stage_test.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(dso_sweeper_test, StageTest)

BOOST_AUTO_TEST_CASE(a_dso_goes_some_hundred_rounds_after_its_last_map) {
  StreamBuilder stream;
  stream.map({7, 0x1000, 0x1000, 0, "/gone"}).map({7, 0x1000, 0x1000, 0, "/kept"});
  for (int i = 0; i < 255; ++i) stream.round();
  chain.add<stages::DsoSweeper>(context.dsos);
  chain.add<stages::ProcessTracker>(parts);
  feed(stream.pipe());
  BOOST_TEST(context.dsos.size() == 2U);
  chain.head().on_round();
  BOOST_TEST(context.dsos.size() == 1U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
