#include "pipeline/profile/call_tree.h"

#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(call_tree_test)

using pipeline::CallTree;

struct Planted {
  CallTree tree;
  CallTree::NodeId main = tree.child(0, "main");
  CallTree::NodeId sort = tree.child(main, "sort");
  CallTree::NodeId load = tree.child(main, "load");
  CallTree::NodeId inner_sort = tree.child(load, "sort");
};

BOOST_FIXTURE_TEST_CASE(a_node_is_a_name_under_a_caller, Planted) {
  BOOST_TEST(tree.child(main, "sort") == sort);
  BOOST_TEST(inner_sort != sort);
  BOOST_TEST(tree.size() == 5U);
  BOOST_TEST(tree[inner_sort].caller == load);
  BOOST_TEST(tree.names()[tree[inner_sort].name] == "sort");
}

BOOST_FIXTURE_TEST_CASE(totals_include_callees_and_keep_the_sides_apart, Planted) {
  tree.weights(main).self[CallTree::kAfter] = {1, 1};
  tree.weights(sort).self[CallTree::kAfter] = {1, 10};
  tree.weights(inner_sort).self = {{{7, 7}, {1, 100}}};
  std::vector<u64> periods;
  for (const auto& total : tree.totals(CallTree::kAfter)) periods.push_back(total.period);
  BOOST_TEST(spaced(periods) == "111 111 10 100 100");
  BOOST_TEST(tree.totals(CallTree::kAfter)[0].samples == 3U);
  BOOST_TEST(tree.totals(CallTree::kBefore)[0].period == 7U);
}

BOOST_FIXTURE_TEST_CASE(a_walk_goes_by_name_and_may_skip_callees, Planted) {
  const auto walked = [this](CallTree::NodeId closed) {
    std::string text;
    tree.walk([&](CallTree::NodeId node, std::size_t depth) {
      text += std::to_string(depth) + std::string(tree.names()[tree[node].name]) + ' ';
      return node != closed;
    });
    return text;
  };
  BOOST_TEST(walked(sort) == "0 1main 2load 3sort 2sort ");
  BOOST_TEST(walked(load) == "0 1main 2load 2sort ");
}

BOOST_AUTO_TEST_CASE(a_very_deep_stack_needs_no_recursion) {
  CallTree tree;
  CallTree::NodeId node = 0;
  for (int i = 0; i < 50'000; ++i) node = tree.child(node, "again");
  std::size_t deepest = 0;
  tree.walk([&deepest](CallTree::NodeId, std::size_t depth) {
    deepest = depth;
    return true;
  });
  BOOST_TEST(deepest == 50'000U);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
