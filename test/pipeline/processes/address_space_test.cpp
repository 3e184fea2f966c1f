#include "pipeline/processes/address_space.h"

#include "pipeline/binaries/dso.h"
#include "test/support/stage_test.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(address_space_test, StageTest)

namespace {
pipeline::Map code_of(pipeline::DsoCache& dsos, std::string_view path, u64 start, u64 end,
                      u64 offset = 0) {
  formats::MmapRecord record;
  record.path = path;
  return {start, end, offset, dsos.of_map(record, -1), formats::MmapRecord::kExecute};
}
}  // namespace

BOOST_AUTO_TEST_CASE(a_snapshot_keeps_its_maps_marks_and_stamp) {
  pipeline::MapContext map_context{budget};
  pipeline::AddressSpace maps(map_context);
  maps.insert(code_of(context.dsos, "/old", 0x1000, 0x4000));
  const pipeline::AddressSpace snapshot = maps;
  BOOST_TEST(snapshot.stamp() == maps.stamp());
  maps.insert(code_of(context.dsos, "/new", 0x2000, 0x3000));
  maps.mark_announced(0x3000);
  BOOST_TEST(snapshot.stamp() != maps.stamp());
  BOOST_TEST(snapshot.find(0x2000)->dso->path == "/old");
  BOOST_TEST(!snapshot.find(0x3000)->announced);
  BOOST_TEST(maps.find(0x2000)->dso->path == "/new");
  BOOST_TEST(maps.find(0x3000)->file_offset == 0x2000U);
  BOOST_TEST((maps.find(0x3000)->announced && !maps.find(0x1000)->announced));
}

BOOST_AUTO_TEST_CASE(the_code_stamp_changes_only_with_the_executable_maps) {
  pipeline::MapContext map_context{budget};
  pipeline::AddressSpace maps(map_context);
  maps.insert(code_of(context.dsos, "/app", 0x1000, 0x4000));
  const u32 before = maps.code_stamp();
  pipeline::Map data = code_of(context.dsos, "/data", 0x4000, 0x5000);
  data.protection = formats::MmapRecord::kRead;
  maps.insert(data);
  maps.mark_announced(0x1000);
  BOOST_TEST(maps.code_stamp() == before);
  data.start = 0x3000;
  maps.insert(data);
  BOOST_TEST(maps.code_stamp() != before);
}

BOOST_AUTO_TEST_CASE(anonymous_code_is_bounded_and_adopted_between_two_parts_of_a_file) {
  pipeline::MapContext map_context{budget};
  pipeline::AddressSpace maps(map_context);
  maps.insert(code_of(context.dsos, "/app", 0x1000, 0x4000));
  BOOST_TEST(maps.generated_code().empty());
  maps.insert(code_of(context.dsos, "//anon", 0x2000, 0x3000));
  maps.insert(code_of(context.dsos, "/memfd:code", 0x8000, 0x9000));
  BOOST_TEST(maps.find(0x2800)->dso->path == "/app");
  BOOST_TEST(maps.find(0x2800)->offset_of(0x2800) == 0x1800U);
  BOOST_TEST(maps.generated_code().start == 0x2000U);
  BOOST_TEST(maps.generated_code().end == 0x9000U);
  maps.clear();
  BOOST_TEST((maps.size() == 0 && maps.generated_code().empty()));
}

BOOST_AUTO_TEST_CASE(children_that_map_and_use_one_more_file_share_the_rest) {
  StreamBuilder stream;
  for (u64 i = 0; i < 20'000; ++i) stream.map({7, kBase + i * 0x2000, 0x1000, 0, "/shared"});
  for (i32 pid = 100; pid < 1100; ++pid)
    stream.fork(pid, 7)
        .map({pid, 0x1000, 0x1000, 0, "/own"})
        .sample({.pid = pid, .ip = kBase + u64{0x2000} * pid});
  chain.add<stages::ProcessTracker>(parts);
  chain.add<stages::BuildIdInjector>(parts, stages::BuildIdInjector::Options{});
  BOOST_TEST(occurrences(trace(stream.pipe()), "MMAP2") == 1000U);
  BOOST_TEST(budget.peak(pipeline::Owner::processes) < 7 * kMiB);
}

BOOST_AUTO_TEST_CASE(an_address_has_as_many_bits_as_the_maps_use) {
  pipeline::MemoryBudget roomy(64 * kMiB);
  pipeline::MapContext own_context{roomy};
  pipeline::AddressSpace android(own_context);
  android.insert({.start = 0x7ff0000000,
                  .end = 0x8000000000,
                  .dso = std::make_shared<pipeline::Dso>(pipeline::DsoOrigin(), 1, roomy)});
  BOOST_TEST((0x002a7f8000401000 & android.address_mask(0)) == 0x401000U);
  BOOST_TEST(android.address_mask(u64{1} << 51) == (u64{1} << 52) - 1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
