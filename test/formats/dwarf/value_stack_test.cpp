#include "formats/dwarf/value_stack.h"

#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(value_stack_test)

namespace {
// The stack after one operation, top last, or "spoiled".
std::string after(const std::vector<i64>& values, u8 code, u64 operand = 0) {
  formats::ValueStack stack;
  for (const i64 value : values) stack.push(value);
  stack.apply({code, operand});
  if (!stack.is_sound()) return "spoiled";
  std::vector<i64> left;
  for (u64 top = stack.pop(); stack.is_sound(); top = stack.pop())
    left.insert(left.begin(), static_cast<i64>(top));
  return spaced(left);
}
}  // namespace

BOOST_AUTO_TEST_CASE(constants_are_pushed_and_entries_rearranged) {
  BOOST_TEST(after({}, DW_OP_lit31) == "31");
  BOOST_TEST(after({}, DW_OP_const2u, 300) == "300");
  BOOST_TEST(after({1, 2, 3}, DW_OP_nop) == "1 2 3");
  BOOST_TEST(after({1, 2, 3}, DW_OP_dup) == "1 2 3 3");
  BOOST_TEST(after({1, 2, 3}, DW_OP_over) == "1 2 3 2");
  BOOST_TEST(after({1, 2, 3}, DW_OP_pick, 2) == "1 2 3 1");
  BOOST_TEST(after({1, 2, 3}, DW_OP_drop) == "1 2");
  BOOST_TEST(after({1, 2, 3}, DW_OP_swap) == "1 3 2");
  BOOST_TEST(after({1, 2, 3}, DW_OP_rot) == "3 1 2");
}

BOOST_AUTO_TEST_CASE(arithmetic_takes_the_top_as_its_right_side) {
  const std::vector<std::pair<u8, const char*>> results{
      {DW_OP_plus, "-11"}, {DW_OP_minus, "-17"},
      {DW_OP_mul, "-42"},  {DW_OP_div, "-4"},
      {DW_OP_and, "2"},    {DW_OP_or, "-13"},
      {DW_OP_xor, "-15"},  {DW_OP_shl, "-112"},
      {DW_OP_shra, "-2"},  {DW_OP_shr, "2305843009213693950"}};
  for (const auto& [code, result] : results) BOOST_TEST(after({-14, 3}, code) == result);
  BOOST_TEST(after({14, 3}, DW_OP_mod) == "2");
  BOOST_TEST(after({5}, DW_OP_plus_uconst, 8) == "13");
  BOOST_TEST(after({5}, DW_OP_neg) == "-5");
  BOOST_TEST(after({5}, DW_OP_not) == "-6");
  BOOST_TEST(after({-5}, DW_OP_abs) == "5");
  BOOST_TEST(after({5}, DW_OP_abs) == "5");
}

BOOST_AUTO_TEST_CASE(comparisons_are_signed) {
  const std::vector<std::pair<u8, const char*>> results{{DW_OP_eq, "010"}, {DW_OP_ne, "101"},
                                                        {DW_OP_lt, "100"}, {DW_OP_le, "110"},
                                                        {DW_OP_gt, "001"}, {DW_OP_ge, "011"}};
  for (const auto& [code, result] : results)
    BOOST_TEST(after({-1, 1}, code) + after({1, 1}, code) + after({1, -1}, code) == result);
}

BOOST_AUTO_TEST_CASE(what_would_trap_a_cpu_has_a_result_or_spoils_the_stack) {
  BOOST_TEST(after({std::numeric_limits<i64>::min(), -1}, DW_OP_div) == "-9223372036854775808");
  BOOST_TEST(after({1, 64}, DW_OP_shl) == "0");
  BOOST_TEST(after({-1, 64}, DW_OP_shr) == "0");
  BOOST_TEST(after({-8, 64}, DW_OP_shra) == "-1");
  BOOST_TEST(after({1, 0}, DW_OP_div) == "spoiled");
  BOOST_TEST(after({1, 0}, DW_OP_mod) == "spoiled");
}

BOOST_AUTO_TEST_CASE(misuse_spoils_the_stack_for_good) {
  BOOST_TEST(after({1}, DW_OP_plus) == "spoiled");
  BOOST_TEST(after({1, 2}, DW_OP_rot) == "spoiled");
  BOOST_TEST(after({1, 2}, DW_OP_pick, 2) == "spoiled");
  BOOST_TEST(after({1, 2}, DW_OP_xderef) == "spoiled");
  BOOST_TEST(after(std::vector<i64>(32), DW_OP_dup) == "spoiled");
  formats::ValueStack stack;
  stack.push(std::nullopt);
  stack.push(1);
  BOOST_TEST(!stack.is_sound());
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
