#include "formats/compression/zstd_stream.h"

#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(zstd_stream_test)

using formats::ZstdDecoder;
using formats::ZstdEncoder;

namespace {
std::string unpacked(ZstdDecoder& decoder, Bytes packed) {
  std::string text;
  Buffer room(1000);
  for (std::size_t size = room.size(); !packed.empty() || size == room.size();) {
    size = decoder.decode(packed, room);
    text += formats::as_text(Bytes(room).first(size));
  }
  return text;
}

// A frame with a window of 1 MiB, and one stored block that is not its last.
constexpr std::string_view kOpenFrame("\x28\xb5\x2f\xfd\x00\x50\x18\x00\x00xyz", 12);
}  // namespace

BOOST_AUTO_TEST_CASE(a_frame_need_not_be_closed) {
  ZstdDecoder decoder(kMiB);
  BOOST_TEST(unpacked(decoder, formats::as_bytes(kOpenFrame)) == "xyz");
  BOOST_TEST(decoder.memory_use() >= kMiB);
}

BOOST_AUTO_TEST_CASE(a_window_over_the_limit_is_told_from_damage) {
  ZstdDecoder narrow(kMiB - 1);
  BOOST_CHECK_THROW(unpacked(narrow, formats::as_bytes(kOpenFrame)), std::length_error);
  ZstdDecoder wide(kMiB);
  BOOST_CHECK_THROW(unpacked(wide, formats::as_bytes("not a zstd frame")), formats::UnusableFile);
}

BOOST_AUTO_TEST_CASE(each_piece_decodes_at_once_and_draws_on_those_before) {
  const std::string text = noise(5000);
  ZstdEncoder encoder(1, kMiB);
  ZstdDecoder decoder(8 * kMiB);
  Buffer packed;
  for (const bool is_repeat : {false, true}) {
    encoder.encode(formats::as_bytes(text), packed);
    BOOST_TEST((packed.size() < 1000) == is_repeat);
    BOOST_TEST((unpacked(decoder, packed) == text));
  }
}

BOOST_AUTO_TEST_CASE(a_high_level_keeps_to_its_memory_and_a_small_window) {
  ZstdEncoder encoder(ZstdEncoder::kHighestLevel, 8 * kMiB);
  Buffer packed;
  encoder.encode(formats::as_bytes("text"), packed);
  BOOST_TEST(encoder.memory_use() > 2 * kMiB);
  BOOST_TEST(encoder.memory_use() <= 8 * kMiB);
  ZstdDecoder decoder(2 * kMiB);
  BOOST_TEST(unpacked(decoder, packed) == "text");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
