#include "pipeline/core/flag_set.h"

#include "test/support/checks.h"

namespace pipex::test {

BOOST_AUTO_TEST_SUITE(flag_set_test)

namespace {
enum class Spice : u8 { salt, pepper, mace = 31 };
using Spices = pipeline::FlagSet<Spice>;
}  // namespace

BOOST_AUTO_TEST_CASE(sets_join_part_and_overlap) {
  const Spices both{Spice::salt, Spice::mace};
  BOOST_TEST((both.has(Spice::mace) && !both.has(Spice::pepper)));
  BOOST_TEST((both.without(Spice::salt) == Spices(Spice::mace)));
  BOOST_TEST(both.with(Spice::pepper).has(Spice::pepper));
  BOOST_TEST(both.has_any({Spice::pepper, Spice::mace}));
  BOOST_TEST(!both.has_any({}));
  BOOST_TEST(both.without(both).empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
