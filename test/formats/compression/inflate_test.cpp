#include "formats/compression/inflate.h"

#include <fmt/core.h>

#include "formats/compression/zstd_stream.h"
#include "test/support/checks.h"
#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(inflate_test, Workspace)

using formats::Packing;
using formats::UnusableFile;

namespace {
std::map<Packing, std::string> packed_each_way(const Workspace& workspace,
                                               const std::string& text) {
  Buffer zstd;
  formats::ZstdEncoder(1, kMiB).encode(formats::as_bytes(text), zstd);
  return {{Packing::zlib, workspace.run("gzip", text)},
          {Packing::xz, workspace.run("xz -0", text)},
          {Packing::zstd, string_of(zstd)}};
}

std::string unpacked(Packing packing, std::string_view packed) {
  const Bytes bytes = formats::as_bytes(packed);
  formats::MemoryImage source(Buffer(bytes.begin(), bytes.end()));
  std::string pieces;
  formats::inflate_in_pieces(packing, source, 0, source.size(), [&pieces](Bytes piece) {
    pieces += formats::as_text(piece);
    return true;
  });
  return pieces;
}
}  // namespace

BOOST_AUTO_TEST_CASE(each_packing_is_told_by_its_magic_and_unpacked) {
  const std::string text = noise(1000) + std::string(300'000, 'x');
  for (const auto& [packing, packed] : packed_each_way(*this, text)) {
    BOOST_TEST((formats::packing_of_file(formats::as_bytes(packed)) == packing));
    BOOST_TEST((unpacked(packing, packed) == text));
  }
  BOOST_TEST(!formats::packing_of_file(formats::as_bytes("\177ELF")));
  BOOST_TEST(!formats::packing_of_file({}));
}

BOOST_AUTO_TEST_CASE(a_file_may_have_several_members_and_must_end_with_a_whole_one) {
  const std::string text = noise(1000) + std::string(600'000, 'x');
  const std::string empty_frame("\x28\xb5\x2f\xfd\x20\x00\x01\x00\x00", 9);
  const std::string last_block("\x01\x00\x00", 3);  // The encoder never closes its frame.
  auto members = packed_each_way(*this, text);
  members.erase(Packing::xz);
  members[Packing::zstd] += last_block + empty_frame;
  for (const auto& [packing, member] : members) {
    std::string read;
    formats::PackedFileReader reader(
        packing, [&read](Bytes piece) { read += formats::as_text(piece); }, 8 * kMiB);
    reader.feed(formats::as_bytes(member + member));
    reader.finish();
    BOOST_TEST((read == text + text));
    reader.feed(formats::as_bytes(member).first(20));
    BOOST_TEST(thrown_by<formats::DecodeError>([&] { reader.finish(); }) ==
               fmt::format("byte {}: the {} data is cut short", 2 * member.size() + 20,
                           packing == Packing::zlib ? "gzip" : "zstd"));
  }
}

BOOST_AUTO_TEST_CASE(a_zlib_stream_is_no_member_of_a_gzip_file) {
  const std::string zlib("\x78\x9c\x03\x00\x00\x00\x00\x01", 8);
  for (const std::string& file : {zlib, run("gzip", "text") + zlib}) {
    formats::PackedFileReader reader(Packing::zlib, [](Bytes) {});
    BOOST_TEST(
        contains(thrown_by<formats::DecodeError>([&] { reader.feed(formats::as_bytes(file)); }),
                 "the gzip data is damaged"));
  }
}

BOOST_AUTO_TEST_CASE(damage_and_a_huge_window_make_the_file_unusable) {
  const auto problem = [](Packing packing, std::string_view packed) {
    return thrown_by<UnusableFile>([&] { unpacked(packing, packed); });
  };
  BOOST_TEST(problem(Packing::zlib, "this is not packed") == "its zlib data is damaged");
  BOOST_TEST(problem(Packing::zlib, "\x78\x20 it wants a dictionary") ==
             "its zlib data is damaged");
  BOOST_TEST(problem(Packing::xz, "this is not packed") == "its xz data is damaged");
  BOOST_TEST(problem(Packing::zstd, {"\x28\xb5\x2f\xfd\x00\x90\x00\x00\x00", 9}) ==
             "the zstd window is too large");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
