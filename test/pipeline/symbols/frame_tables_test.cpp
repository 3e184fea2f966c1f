#include <elf.h>
#include <boost/test/unit_test.hpp>

#include "pipeline/symbols/frame_tables.h"
#include "test/support/elf_files.h"
#include "test/support/stage_test.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(frame_tables_test, StageTest)

BOOST_AUTO_TEST_CASE(a_table_with_no_room_is_paged_and_gives_the_same_rule) {
  const Binary a = library("a.so", {"work"});
  const auto file = elf_at("a.so");
  for (const u64 taken : {u64{0}, budget.usable()}) {
    const pipeline::Charge others(budget, pipeline::Owner::results, taken);
    pipeline::FrameTables tables(pipeline::Storage{budget, context.scratch});
    for (int pass = 0; pass < 2; ++pass) {
      const auto rule = tables.rule_at(
          *file, [] { return nullptr; }, a.symbols.at("work"), 16);
      BOOST_TEST(rule.value().base_offset == (file->machine() == EM_X86_64 ? 8 : 0));
      BOOST_TEST(tables.shrink() == (taken != 0));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
