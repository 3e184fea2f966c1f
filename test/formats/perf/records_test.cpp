#include "formats/perf/records.h"

#include "test/support/checks.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(records_test)

using formats::FieldWriter;
using formats::MmapRecord;
using formats::RecordType;

namespace {
FieldWriter map_start() {
  return FieldWriter().put(7).put(70).put(u64{4096}).put(u64{8192}).put(u64{512});
}

Buffer map_by_inode(u16 misc, u32 protection, const std::string& path = "/bin/app") {
  return framed(
      RecordType::mmap2, misc,
      map_start().put(8).put(1).put(u64{99}).put(u64{3}).put(protection).put(2).put_name(path));
}

Buffer map_by_id(u8 size) {
  return framed(RecordType::mmap2, 0x4002,
                map_start()
                    .put(size)
                    .put_zeros(3)
                    .put_bytes(formats::as_bytes("abc"))
                    .put_zeros(17)
                    .put(5)
                    .put(2)
                    .put_name("/bin/app"));
}

std::string problem_with(RecordType type, const FieldWriter& body) {
  return thrown_by([&] { formats::check_record(type, framed(type, 0, body), 64); });
}
}  // namespace

BOOST_AUTO_TEST_CASE(a_map_is_read_and_written_with_its_inode_or_its_build_id) {
  const Buffer by_inode = map_by_inode(0x2002, 3);
  const auto map = MmapRecord::decode(by_inode);
  BOOST_TEST((map.mode == formats::CpuMode::user));
  BOOST_TEST(spaced(std::vector{map.pid, map.tid}) == "7 70");
  BOOST_TEST(spaced(std::vector{map.start, map.size, map.file_offset}) == "4096 8192 512");
  BOOST_TEST((map.identity == formats::FileIdentity{8, 1, 99, 3}));
  BOOST_TEST(map.protection == 3U);
  BOOST_TEST(map.path == "/bin/app");
  BOOST_TEST((map.encode({}) == by_inode));
  BOOST_TEST(string_of(map.encode(formats::as_bytes("trailers"))).substr(by_inode.size()) ==
             "trailers");

  const Buffer by_id = map_by_id(3);
  BOOST_TEST(MmapRecord::decode(by_id).build_id.hex() == "616263");
  BOOST_TEST((MmapRecord::decode(by_id).encode({}) == by_id));
  BOOST_TEST(thrown_by([] { MmapRecord::decode(map_by_id(21), 64); }) ==
             "byte 64: a build ID is longer than 20 bytes");
}

BOOST_AUTO_TEST_CASE(a_map_with_no_protection_is_code_unless_marked_as_data) {
  BOOST_TEST(
      MmapRecord::decode(framed(RecordType::mmap, 2, map_start().put_name("/a"))).protection == 5U);
  BOOST_TEST(
      MmapRecord::decode(framed(RecordType::mmap, 0x2002, map_start().put_name("/a"))).protection ==
      1U);
  BOOST_TEST(MmapRecord::decode(map_by_inode(2, 0)).protection == 5U);
  BOOST_TEST(MmapRecord::decode(map_by_inode(0x2002, 0)).protection == 0U);
}

BOOST_AUTO_TEST_CASE(a_jitdump_is_told_by_its_base_name) {
  const auto announces = [](const char* path) {
    return MmapRecord::decode(map_by_inode(2, 5, path)).announces_jitdump();
  };
  BOOST_TEST(announces("/run/jit-7.dump"));
  BOOST_TEST(announces("jit-7.dump"));
  BOOST_TEST(!announces("/jit-7/core.dump"));
  BOOST_TEST(!announces("/run/jit-7.so"));
}

BOOST_AUTO_TEST_CASE(tasks_and_commands_give_their_ids_and_flags) {
  const auto task = formats::TaskRecord::decode(
      framed(RecordType::fork, 0x2000, FieldWriter().put(1).put(2).put(3).put(4)));
  BOOST_TEST(spaced(std::vector{task.pid, task.parent_pid, task.tid, task.parent_tid}) ==
             "1 2 3 4");
  BOOST_TEST(task.was_running);
  const Buffer record = framed(RecordType::comm, 0, FieldWriter().put(1).put(3).put_name("sh"));
  const auto comm = formats::CommRecord::decode(record);
  BOOST_TEST(spaced(std::vector{comm.pid, comm.tid}) == "1 3");
  BOOST_TEST(comm.name == "sh");
  BOOST_TEST(!comm.is_exec);
}

BOOST_AUTO_TEST_CASE(lists_are_as_long_as_their_counts_say) {
  const Buffer record =
      framed(RecordType::namespaces, 0,
             FieldWriter().put(u64{9}).put(u64{1}).put(u64{5}).put(u64{6}).put(u64{7}));
  BOOST_TEST(spaced(formats::NamespacesRecord::decode(record).links) == "5 6");
  BOOST_TEST(formats::DeferredCallchainRecord::decode(record).cookie == 9U);
  BOOST_TEST(spaced(formats::DeferredCallchainRecord::decode(record).frames) == "5");
}

BOOST_AUTO_TEST_CASE(a_build_id_has_twenty_bytes_unless_it_states_its_size) {
  const auto body = FieldWriter()
                        .put(-1)
                        .put_bytes(formats::as_bytes("ab"))
                        .put_zeros(18)
                        .put(u8{2})
                        .put_zeros(3)
                        .put_name("/a");
  const Buffer sized = framed(RecordType::build_id, 0x8001, body);
  BOOST_TEST(formats::BuildIdRecord::decode(sized).id.hex() == "6162");
  BOOST_TEST((formats::BuildIdRecord::decode(sized).encode() == sized));
  BOOST_TEST(
      formats::BuildIdRecord::decode(framed(RecordType::build_id, 1, body)).id.bytes().size() ==
      20U);
}

BOOST_AUTO_TEST_CASE(ids_follow_an_attr_of_any_size) {
  const auto record = [](u32 size, bool foreign) {
    return framed(RecordType::attr, 0,
                  FieldWriter(foreign).put(1).put(size).put_zeros(size - 8).put(u64{5}).put(u64{6}),
                  foreign);
  };
  const auto event = formats::AttrRecord::decode(record(64, true), 0, true);
  BOOST_TEST(spaced(event.ids) == "5 6");
  BOOST_TEST((event.encode() == record(128, false)));
}

BOOST_AUTO_TEST_CASE(counter_values_become_times_without_overflow) {
  auto body = FieldWriter().put(u64{10}).put(u64{512}).put(u64{1000});
  const auto halving = formats::TimeConversion::decode(framed(RecordType::time_conv, 0, body));
  BOOST_TEST(halving.to_time(3000) == 2500U);
  BOOST_TEST(halving.to_time(u64{1} << 62) == (u64{1} << 61) + 1000);
  body.put(u64{0x1f0}).put(u64{0xff}).put(u8{1}).put(u8{1}).pad_to(8);
  // A counter of eight bits that reads 0x10 has wrapped to 0x210.
  BOOST_TEST(
      formats::TimeConversion::decode(framed(RecordType::time_conv, 0, body)).to_time(0x10) ==
      1264U);
}

BOOST_AUTO_TEST_CASE(a_record_cannot_outgrow_its_size_field) {
  auto largest = formats::begin_record(RecordType::feature).put_zeros(65527);
  auto too_large = FieldWriter(largest).put_zeros(1);
  BOOST_TEST(formats::load<u16>(&formats::finish_record(largest)[6]) == 65535U);
  BOOST_CHECK_THROW(formats::finish_record(too_large), std::length_error);
}

BOOST_AUTO_TEST_CASE(each_type_needs_all_its_fields) {
  const std::vector<std::pair<RecordType, std::size_t>> least_sizes{
      {RecordType::mmap, 33},
      {RecordType::mmap2, 65},
      {RecordType::comm, 9},
      {RecordType::exit, 16},
      {RecordType::ksymbol, 17},
      {RecordType::namespaces, 16},
      {RecordType::callchain_deferred, 16},
      {RecordType::build_id, 29},
      {RecordType::time_conv, 24},
      {RecordType::auxtrace, 40},
      {RecordType::throttle, 24},
      {RecordType::lost, 16},
      {RecordType::text_poke, 12},
      {RecordType::lost_samples, 8},
      {RecordType::tracing_data, 4}};
  for (const auto& [type, size] : least_sizes) {
    BOOST_TEST(problem_with(type, FieldWriter().put_zeros(size)) == "nothing was thrown",
               formats::record_name(type));
    BOOST_TEST(problem_with(type, FieldWriter().put_zeros(size - 1))
                   .starts_with("byte 64: record too short for its "),
               formats::record_name(type));
  }
  BOOST_TEST(problem_with(RecordType::mmap, map_start().put_name(std::string(16385, 'x'))) ==
             "byte 64: a map's file name is over the limit of 16 KiB");
}

BOOST_AUTO_TEST_CASE(an_overstated_record_ends_after_its_payload) {
  const auto end = [](RecordType type, FieldWriter body) {
    return formats::end_of_payload(type, framed(type, 0, body.put_zeros(64)));
  };
  BOOST_TEST(end(RecordType::ksymbol, FieldWriter().put_zeros(16).put_name("bpf_prog")) == 40U);
  BOOST_TEST(end(RecordType::bpf_event, FieldWriter()) == 24U);
  BOOST_TEST(end(RecordType::text_poke, FieldWriter().put(u64{0}).put(u16{5}).put(u16{5})) == 32U);
  BOOST_TEST(end(RecordType::comm, FieldWriter()) == 0U);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
