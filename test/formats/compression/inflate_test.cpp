#include "formats/compression/inflate.h"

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
}  // namespace

BOOST_AUTO_TEST_CASE(each_packing_is_told_by_its_magic_and_unpacked) {
  const std::string text = noise(1000) + std::string(300'000, 'x');
  for (const auto& [packing, packed] : packed_each_way(*this, text)) {
    BOOST_TEST((formats::packing_of_file(formats::as_bytes(packed)) == packing));
    const Bytes bytes = formats::as_bytes(packed);
    formats::MemoryImage source(Buffer(bytes.begin(), bytes.end()));
    std::string pieces;
    formats::inflate_in_pieces(packing, source, 0, source.size(), [&pieces](Bytes piece) {
      pieces += formats::as_text(piece);
      return true;
    });
    BOOST_TEST((pieces == text));
    Buffer target(text.size());
    formats::inflate_into(packing, bytes, target);
    BOOST_TEST((string_of(target) == text));
  }
  BOOST_TEST(!formats::packing_of_file(formats::as_bytes("\177ELF")));
  BOOST_TEST(!formats::packing_of_file({}));
}

BOOST_AUTO_TEST_CASE(too_little_is_refused) {
  for (const auto& entry : packed_each_way(*this, std::string(1000, 'x'))) {
    const Bytes packed = formats::as_bytes(entry.second);
    Buffer target(1001);
    BOOST_TEST(thrown_by<UnusableFile>([&] {
                 formats::inflate_into(entry.first, packed, target);
               }) == "a compressed section is cut short");
  }
}

BOOST_AUTO_TEST_CASE(damage_and_a_huge_window_make_the_file_unusable) {
  const auto problem = [](Packing packing, std::string_view packed) {
    Buffer target(1000);
    return thrown_by<UnusableFile>(
        [&] { formats::inflate_into(packing, formats::as_bytes(packed), target); });
  };
  BOOST_TEST(problem(Packing::zlib, "this is not packed") == "its zlib data is damaged");
  BOOST_TEST(problem(Packing::xz, "this is not packed") == "its xz data is damaged");
  BOOST_TEST(problem(Packing::zstd, {"\x28\xb5\x2f\xfd\x00\x90\x00\x00\x00", 9}) ==
             "the zstd window is too large");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
