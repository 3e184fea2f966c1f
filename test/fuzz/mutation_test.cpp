#include <boost/test/unit_test.hpp>
#include <random>

#include "test/fuzz/targets.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(mutation_test)

BOOST_AUTO_TEST_CASE(mutated_seeds_are_read_or_refused) {
  std::mt19937 random(1);
  for (const FuzzTarget& target : kFuzzTargets) {
    for (const std::string& seed : target.seeds()) {
      for (int trial = 0; trial < 100; ++trial) {
        std::string input = seed;
        for (int change = 0; change < trial % 4; ++change)
          input[random() % input.size()] = static_cast<char>(random() % 2 == 0 ? random() : 0xff);
        if (trial % 10 == 9) input.resize(random() % input.size());
        BOOST_CHECK_NO_THROW(target.run(formats::as_bytes(input)));
      }
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
