#include "pipeline/core/on_demand.h"

#include "test/support/checks.h"

namespace pipex::test {

BOOST_AUTO_TEST_SUITE(on_demand_test)

namespace {
using Lazy = pipeline::OnDemand<int>;
}  // namespace

BOOST_AUTO_TEST_CASE(a_value_is_loaded_once) {
  Lazy value;
  BOOST_TEST(!value.was_tried());
  BOOST_TEST(*value.get_or_load([] { return std::make_shared<int>(4); }) == 4);
  BOOST_TEST(*value.get_or_load([] { return std::make_shared<int>(5); }) == 4);
  BOOST_TEST(value.was_tried());
}

BOOST_AUTO_TEST_CASE(a_load_that_throws_is_not_tried_again) {
  Lazy value;
  const auto fail = []() -> std::shared_ptr<int> { throw std::runtime_error("gone"); };
  BOOST_TEST(thrown_by<std::runtime_error>([&] { value.get_or_load(fail); }) == "gone");
  BOOST_TEST(!value.get_or_load(fail));
  BOOST_TEST(value.was_tried());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
