#include "stages/sample_refuser.h"

#include "test/support/checks.h"
#include "test/support/stage_test.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(sample_refuser_test, StageTest)

BOOST_AUTO_TEST_CASE(other_records_pass) {
  chain.add<stages::SampleRefuser>("no callchains");
  BOOST_TEST(trace(StreamBuilder().comm(7, "p").pipe()) == "COMM");
}

BOOST_AUTO_TEST_CASE(a_sample_is_an_error) {
  chain.add<stages::SampleRefuser>("no callchains");
  BOOST_TEST(thrown_by<std::runtime_error>([this] {
               feed(StreamBuilder().comm(7, "p").sample({}).pipe());
             }) == "no callchains");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
