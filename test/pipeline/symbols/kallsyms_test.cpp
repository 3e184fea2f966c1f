#include "pipeline/symbols/kallsyms.h"

#include <fmt/core.h>

#include "pipeline/io/files.h"
#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(kallsyms_test)

using pipeline::Kallsyms;

namespace {
std::string name_at(const pipeline::SymbolTable& table, u64 address) {
  const auto start = table.start_of(address);
  return start ? table.name_of(address, true) + '+' + std::to_string(address - *start) : "none";
}
}  // namespace

struct Listed {
  std::shared_ptr<Kallsyms> listing_of(std::string_view text) {
    const auto file = pipeline::open_temporary_file();
    pipeline::write_at(file.get(), 0, formats::as_bytes(text));
    return std::make_shared<Kallsyms>(pipeline::Storage{budget, scratch}, file.get());
  }
  pipeline::MemoryBudget budget{32 * kMiB};
  pipeline::ScratchFile scratch;
};

BOOST_FIXTURE_TEST_CASE(a_symbol_reaches_to_the_next_in_memory_and_on_disk, Listed) {
  const auto listing =
      listing_of("20000 t _ZN1a1bE\n10000 T _text\nnoise\n10010 r constant\n20040 T last");
  BOOST_TEST(listing->reference("_text").value() == 0x10000U);
  BOOST_TEST(!listing->reference("_stext"));
  const auto table = Kallsyms::table_of(listing, "");
  for (const bool is_spilled : {false, true}) {
    BOOST_TEST((budget.used(pipeline::Owner::dsos) == 0) == is_spilled);
    BOOST_TEST(name_at(*table, 0xffff) == "none");
    BOOST_TEST(name_at(*table, 0x1ffff) == "_text+65535");
    BOOST_TEST(name_at(*table, 0x20001) == "a::b+1");
    BOOST_TEST(table->name_of(0x20001, false) == "_ZN1a1bE");
    BOOST_TEST(name_at(*table, 0x20040) == "last+0");
    BOOST_TEST(table->spill());
  }
}

BOOST_FIXTURE_TEST_CASE(a_modules_last_symbol_ends_a_page_after_its_own, Listed) {
  const auto listing = listing_of("10000 T _text\n20010 t probe\t[one]\n90000 t other\t[two]\n");
  BOOST_TEST((listing->lists_module("[one]") && !listing->lists_module("[three]")));
  const auto one = Kallsyms::table_of(listing, "[one]");
  BOOST_TEST(name_at(*one, 0x21fff) == "probe+8175");
  BOOST_TEST(name_at(*one, 0x22000) == "none");
  BOOST_TEST(name_at(*one, 0x90000) == "none");
  BOOST_TEST(name_at(*Kallsyms::table_of(listing, ""), 0x20010) == "none");
}

BOOST_FIXTURE_TEST_CASE(a_listing_that_names_nothing_says_why, Listed) {
  const auto problem = [this](const char* text) {
    return thrown_by<formats::UnusableFile>([&] { listing_of(text); });
  };
  BOOST_TEST(problem("Permission denied\n") == "no line has the form \"ADDRESS TYPE NAME\"");
  BOOST_TEST(problem("0 T _text\n0 t other\n") ==
             "its addresses are hidden; see sysctl kernel.kptr_restrict");
}

BOOST_FIXTURE_TEST_CASE(symbols_in_any_order_meet_across_pieces, Listed) {
  std::string text;
  for (const u64 odd : {1, 0}) {
    for (u64 i = odd; i < 140'000; i += 2)
      text += fmt::format("{:x} t f{}\n", 0x10000 * (i + 1), i);
  }
  const auto table = Kallsyms::table_of(listing_of(text), "");
  BOOST_TEST(table->spill());
  BOOST_TEST(name_at(*table, 0x2ffff) == "f1+65535");
  BOOST_TEST(name_at(*table, u64{0x10000} * 139'999) == "f139998+0");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
