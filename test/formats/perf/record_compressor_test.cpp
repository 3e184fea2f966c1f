#include "formats/perf/record_compressor.h"

#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(record_compressor_test)

using formats::FieldWriter;
using formats::RecordType;

namespace {
std::string plain_record(RecordType type, const FieldWriter& body = FieldWriter()) {
  return string_of(framed(type, 0, body));
}
}  // namespace

struct Packer {
  std::string pack(const std::string& records) {
    return string_of(compressor.compress(formats::as_bytes(records)));
  }
  // Puts the contents of each COMPRESSED record in its place, and notes the types that it meets.
  std::string unpack(const std::string& packed) {
    std::string records;
    Buffer room(formats::RecordCompressor::kLargestBlock);
    for (Bytes rest = formats::as_bytes(packed); !rest.empty();) {
      Bytes record = rest.first(formats::load<u16>(&rest[6]));
      rest = rest.subspan(record.size());
      types.push_back(formats::load<u32>(record.data()));
      if (types.back() == 81) {
        Bytes body = record.subspan(8);
        record = Bytes(room).first(decoder.decode(body, room));
      }
      records += formats::as_text(record);
    }
    return records;
  }
  formats::RecordCompressor compressor{1, kMiB};
  formats::ZstdDecoder decoder{8 * kMiB};
  std::vector<u32> types;
};

BOOST_FIXTURE_TEST_CASE(the_recorders_own_records_stay_outside_in_their_places, Packer) {
  const std::string sample = plain_record(RecordType::sample, FieldWriter().put(u64{1}));
  const std::string round = plain_record(RecordType::finished_round);
  const std::string records = round + sample + sample + round + round + sample;
  BOOST_TEST((unpack(pack(records)) == records));
  BOOST_TEST(spaced(types) == "68 81 68 68 81");
}

BOOST_FIXTURE_TEST_CASE(data_that_does_not_shrink_is_spread_over_records, Packer) {
  const std::string bytes = noise(150'000);
  std::string records;
  for (std::size_t at = 0; at < bytes.size(); at += 50'000)
    records += plain_record(RecordType::sample,
                            FieldWriter().put_bytes(formats::as_bytes(bytes).subspan(at, 50'000)));
  BOOST_TEST((unpack(pack(records)) == records));
  BOOST_TEST(spaced(types) == "81 81 81");
}

BOOST_FIXTURE_TEST_CASE(a_payload_is_copied_even_across_calls_and_if_it_looks_like_records,
                        Packer) {
  const std::string sample = plain_record(RecordType::sample, FieldWriter().put(u64{1}));
  for (const std::string& start :
       {plain_record(RecordType::auxtrace, FieldWriter().put(u64{32}).put_zeros(32)) + sample,
        plain_record(RecordType::tracing_data, FieldWriter().put(32).put(0)) + sample}) {
    BOOST_TEST((pack(start) == start));
    BOOST_TEST((unpack(pack(sample + sample)) == sample + sample));
  }
  BOOST_TEST(spaced(types) == "9 81 9 81");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
