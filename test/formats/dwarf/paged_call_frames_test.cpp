#include <boost/test/unit_test.hpp>

#include "formats/dwarf/paged_call_frames.h"
#include "test/support/elf_files.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(paged_call_frames_test, Workspace)

BOOST_AUTO_TEST_CASE(each_address_has_the_rule_that_the_whole_table_gives) {
  using Section = formats::CallFrames::Section;
  const auto inflate = [](const formats::ElfFile& file, const formats::ElfSection& section) {
    Buffer contents(file.inflated_size(section));
    file.read_inflated(section, contents);
    return std::make_shared<formats::MemoryImage>(std::move(contents));
  };
  for (const Section section : {Section::eh_frame, Section::debug_frame}) {
    compile("a.so",
            "void far(char*); struct S { ~S(); }; int a(int n) { char b[99]; far(b); return n; } "
            "void c() { S s; far(0); }",
            section == Section::eh_frame ? "g++ -x c++ -O2 -shared -fPIC"
                                         : "g++ -x c++ -O2 -shared -fPIC -g -gz -fno-exceptions "
                                           "-fno-asynchronous-unwind-tables -fno-unwind-tables");
    const auto file = elf_at("a.so");
    formats::CallFrames whole(*file, section);
    formats::PagedCallFrames paged(*file, section, inflate);
    i64 largest_frame = 0;
    paged.for_each_entry([&](u64 entry, u64 start, u64 end) {
      for (u64 address = start; address < end; ++address) {
        const auto wanted = whole.rule_at(address, 16).value();
        const auto found = paged.rule_at(entry, address, 16).value();
        BOOST_TEST((found.base_register == wanted.base_register &&
                    found.base_offset == wanted.base_offset &&
                    found.saved.size() == wanted.saved.size()));
        largest_frame = std::max(largest_frame, found.base_offset);
      }
    });
    BOOST_TEST(largest_frame > 99);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
