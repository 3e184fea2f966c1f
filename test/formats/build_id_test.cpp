#include "formats/build_id.h"

#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(build_id_test)

using formats::BuildId;

namespace {
BuildId id_of(std::string_view bytes) { return BuildId(formats::as_bytes(bytes)); }

void put_note(formats::FieldWriter& out, std::string_view owner, u32 type, std::string_view value) {
  out.put(static_cast<u32>(owner.size() + 1)).put(static_cast<u32>(value.size())).put(type);
  out.put_bytes(formats::as_bytes(owner)).put_zeros(1).pad_to(4);
  out.put_bytes(formats::as_bytes(value)).pad_to(4);
}
}  // namespace

BOOST_AUTO_TEST_CASE(hexadecimal_is_read_in_either_case_and_written_in_lower) {
  BOOST_TEST(BuildId::from_hex("00aBfF").value().hex() == "00abff");
  BOOST_TEST(BuildId::from_hex(std::string(40, 'e')).value().bytes().size() == 20U);
  for (const char* text : {"", "abc", "0x12", "-1", "12 4"})
    BOOST_TEST(!BuildId::from_hex(text), text);
  BOOST_TEST(!BuildId::from_hex(std::string(42, 'e')));
}

BOOST_AUTO_TEST_CASE(a_long_id_is_cut_to_what_perf_keeps) {
  BOOST_TEST(string_of(id_of("0123456789abcdefghijKLMNOP").bytes()) == "0123456789abcdefghij");
}

BOOST_AUTO_TEST_CASE(padding_matches_but_an_unknown_id_never_does) {
  const BuildId padded = id_of({"ab\0\0", 4});
  BOOST_TEST(id_of("ab").matches(padded));
  BOOST_TEST((id_of("ab") != padded));
  BOOST_TEST(!id_of("ab").matches(id_of("abc")));
  BOOST_TEST(!BuildId().matches(BuildId()));
  BOOST_TEST(!BuildId().matches(id_of({"\0", 1})));
}

BOOST_AUTO_TEST_CASE(only_gnus_build_id_note_counts_in_either_byte_order) {
  for (const bool foreign : {false, true}) {
    formats::FieldWriter notes(foreign);
    put_note(notes, "Linux", 3, "other");
    put_note(notes, "GNU", 1, "abi");
    BOOST_TEST(BuildId::from_notes(notes.bytes(), foreign).empty());
    put_note(notes, "GNU", 3, "\x01\x02\x03\x04\x05");
    BOOST_TEST(BuildId::from_notes(notes.bytes(), foreign).hex() == "0102030405");
    // The last note may lack its padding, but none of its value.
    BOOST_TEST(BuildId::from_notes(notes.bytes().first(notes.size() - 3), foreign).hex() ==
               "0102030405");
    BOOST_TEST(BuildId::from_notes(notes.bytes().first(notes.size() - 4), foreign).empty());
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
