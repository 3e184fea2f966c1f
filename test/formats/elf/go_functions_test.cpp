#include "formats/elf/go_functions.h"

#include "formats/field_writer.h"
#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(go_functions_test)

namespace {
// One function, from 0x1000 to 0x1010, whose record ends in the numbers 0x12a and 0x200.
formats::GoFunctions go_table_with(u32 magic) {
  constexpr u64 kNames = 72, kIndex = 80;
  formats::FieldWriter table;
  table.put(magic).put_zeros(2).put(u8{1}).put(u8{8});
  for (const u64 word : std::array<u64, 8>{1, 0, 0x1000, kNames, 0, 0, 0, kIndex}) table.put(word);
  table.put_name("main.f");
  table.put(u32{0}).put(u32{12}).put(u32{0x10});
  table.put_zeros(36).put(u32{0x12a}).put(u32{0x200});
  const u64 size = table.size();
  return formats::GoFunctions(
      {{std::make_shared<formats::MemoryImage>(table.take()), 0, size}, 0x1000});
}
}  // namespace

BOOST_AUTO_TEST_CASE(a_function_has_a_start_line_from_go_1_20_on) {
  for (const auto& [magic, line] : {std::pair(0xfffffff1U, 0x12aU), {0xfffffff0U, 0U}}) {
    formats::GoFunctions table = go_table_with(magic);
    const auto function = table.function_at(0x1004).value();
    BOOST_TEST(table.name_of(function) == "main.f");
    BOOST_TEST(table.start_line_of(function) == line);
  }
}

BOOST_AUTO_TEST_CASE(the_flags_follow_the_start_line_if_there_is_one) {
  for (const bool has_start_line : {false, true}) {
    formats::GoFunctions table = go_table_with(has_start_line ? formats::kGo120 : formats::kGo118);
    const auto function = table.function_at(0x1004).value();
    BOOST_TEST(table.is_outermost(function) == !has_start_line);
    BOOST_TEST(table.switches_stack(function) == has_start_line);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
