#include "pipeline/core/sparse_vector.h"

#include <boost/test/unit_test.hpp>
#include <set>

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(sparse_vector_test)

BOOST_AUTO_TEST_CASE(only_the_indexes_that_were_added_have_items) {
  const std::set<u64> indexes{1, 2, 40, 63, 64, 65, 127, 400, 401};
  pipeline::SparseVector<u64> sparse;
  for (const u64 index : indexes) sparse.add(index, 1000 + index);
  for (u64 index = 0; index < 600; ++index)
    BOOST_TEST(sparse.get(index).value_or(0) == (indexes.contains(index) ? 1000 + index : 0));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
