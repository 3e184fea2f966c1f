#include "formats/dwarf/section_image.h"

#include "test/support/elf_files.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(section_image_test, Workspace)

using formats::SectionImage;

namespace {
constexpr const char* kTwoSections =
    ".section .debug_info; .fill 500,1,'i'; .section .debug_line; .fill 9,1,'l'\n";
}  // namespace

BOOST_AUTO_TEST_CASE(an_image_holds_the_named_sections_inflated_for_any_class_and_byte_order) {
  for (const std::string flags : {"-a64 -mlittle", "-a32 -mbig"}) {
    run("powerpc64le-linux-gnu-as --compress-debug-sections=zlib -o a.o " + flags, kTwoSections);
    const auto file = elf_at("a.o");
    const std::vector<std::string> names{".debug_absent", ".debug_info"};
    const SectionImage image(*file, names);
    BOOST_TEST(image.bytes().size() == SectionImage::size_for(*file, names));
    const auto copy = elf_of(formats::as_text(image.bytes()));
    BOOST_TEST(copy->is_64_bit() == file->is_64_bit());
    BOOST_TEST(copy->is_foreign() == file->is_foreign());
    BOOST_TEST(copy->section(".debug_line") == nullptr);
    const auto* section = copy->section(".debug_info");
    BOOST_REQUIRE(section != nullptr);
    BOOST_TEST(string_of(image.bytes().subspan(section->offset, section->size)) ==
               std::string(500, 'i'));
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
