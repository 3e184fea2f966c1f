#include "test/support/stage_test.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(process_tracker_test, Workspace)

namespace {
constexpr const char* kPrintOwners = "pipex script -F comm,ip,dso | awk '{print $1 $3}' | xargs";
}  // namespace

BOOST_AUTO_TEST_CASE(a_library_mapped_in_four_steps_keeps_its_code) {
  const Binary a = library("a.so", {"work"});
  StreamBuilder stream;
  stream.map({7, kBase, 1 << 20, 0, a.path, 1})
      .map({7, kBase + 4096, 1 << 19, 4096, a.path, 0})
      .map(a.code())
      .map({7, kBase + (1 << 19), 4096, 0, a.path, 3});
  BOOST_TEST(rows(stream.sample({.ip = a.at("work")}).pipe()) == "1 work");
}

BOOST_AUTO_TEST_CASE(a_host_file_at_a_containers_path_gives_no_names) {
  const Binary a = library("a.so", {"on_host"});
  StreamBuilder stream;
  stream.side(RecordType::namespaces, 0,
              stream.fields().put(7).put(7).put(u64{6}).put_zeros(88).put(u64{1}));
  stream.side(
      RecordType::mmap, 2,
      stream.fields().put(7).put(7).put(kBase).put(u64{1} << 20).put(u64{0}).put_name(a.path));
  BOOST_TEST(rows(stream.sample({.ip = a.at("on_host")}).pipe()) == "1 ?");
}

BOOST_AUTO_TEST_CASE(a_sample_sees_the_names_and_maps_of_its_own_time) {
  StreamBuilder stream;
  stream.sample({.ip = 0x1004})
      .comm(7, "one")
      .map({7, 0x1000, 0x1000, 0, "/a"})
      .sample({.ip = 0x1004});
  stream.comm(7, "two")
      .sample({.ip = 0x1004})
      .map({7, 0x1000, 0x1000, 0, "/b"})
      .sample({.ip = 0x1004});
  stream.comm(7, "three", true).sample({.ip = 0x1004});
  BOOST_TEST(run(kPrintOwners, stream.pipe()) ==
             ":7([unknown]) one(/a) two(/a) two(/b) three([unknown])\n");
}

BOOST_AUTO_TEST_CASE(a_child_copies_the_maps_and_a_thread_shares_them) {
  StreamBuilder stream;
  stream.comm(7, "app")
      .map({7, 0x1000, 0x1000, 0, "/old"})
      .fork(8, 7)
      .fork(7, 7, 70)
      .map({7, 0x1000, 0x1000, 0, "/new"});
  stream.sample({.pid = 8, .ip = 0x1004}).sample({.tid = 70, .ip = 0x1004});
  BOOST_TEST(run(kPrintOwners, stream.pipe()) == "app(/old) app(/new)\n");
}

BOOST_AUTO_TEST_CASE(a_reused_pid_and_a_task_that_was_already_running_inherit_nothing_stale) {
  StreamBuilder stream;
  stream.comm(1, "init")
      .comm(7, "old")
      .map({7, 0x1000, 0x1000, 0, "/old"})
      .exit(7)
      .fork(7, 1)
      .sample({.ip = 0x1004});
  stream.map({1, 0x1000, 0x1000, 0, "/init"});
  stream
      .side(RecordType::fork, formats::misc::kExec,
            stream.fields().put(8).put(1).put(8).put(1).put(u64{0}))
      .sample({.pid = 8, .ip = 0x1004});
  BOOST_TEST(run(kPrintOwners, stream.pipe()) == "init([unknown]) init([unknown])\n");
}

BOOST_AUTO_TEST_CASE(a_map_that_would_wrap_ends_with_the_address_space) {
  StreamBuilder stream;
  stream.map({7, 0x2000, ~u64{0}, 0, "/huge"}).sample({.ip = 0x1000}).sample({.ip = kBase});
  BOOST_TEST(run(kPrintOwners, stream.pipe()) == ":7([unknown]) :7(/huge)\n");
}

BOOST_AUTO_TEST_CASE(a_kernel_map_with_hidden_addresses_covers_them_all) {
  write("symbols", "ffffffff81000000 T _text\nffffffff81001000 T idle\n");
  BOOST_TEST(rows(StreamBuilder()
                      .kernel(0, 0)
                      .sample({.ip = 0xffffffff81001010, .mode = CpuMode::kernel})
                      .pipe(),
                  "-s dso,sym --kallsyms symbols") == "1 [kernel.kallsyms] idle");
}

BOOST_FIXTURE_TEST_CASE(a_dso_goes_some_hundred_rounds_after_its_last_map, StageTest) {
  StreamBuilder stream;
  stream.map({7, 0x1000, 0x1000, 0, "/gone"}).map({7, 0x1000, 0x1000, 0, "/kept"});
  for (int i = 0; i < 255; ++i) stream.round();
  chain.add<stages::ProcessTracker>(parts);
  feed(stream.pipe());
  BOOST_TEST(context.dsos.size() == 2U);
  chain.head().on_round();
  BOOST_TEST(context.dsos.size() == 1U);
}

BOOST_FIXTURE_TEST_CASE(kallsyms_is_read_from_the_kernels_map_on_if_there_are_workers_and_room,
                        StageTest) {
  write("kallsyms", "ffffffff81000000 T _text\nffffffff81000040 T schedule\n");
  write("stream", StreamBuilder().kernel(0xffffffff81000000, 0x1000).pipe());
  symbols.kallsyms = "kallsyms";
  const auto preloaded_mib = [&](u64 limit, unsigned jobs) {
    pipeline::MemoryBudget own_budget(limit);
    pipeline::WorkerPool own_workers(jobs);
    pipeline::Recording own_recording(own_budget);
    pipeline::Context own({own_budget, messages, own_workers}, own_recording, symbols);
    pipeline::Chain own_chain;
    own_chain.add<stages::ProcessTracker>(stages::StageParts(own), true);
    pipeline::read_recording(pipeline::Input::open("stream"), own.services, own_recording,
                             own_chain.head());
    const u64 charged = own_budget.used(pipeline::Owner::dsos) / kMiB;
    pipeline::SampleBatch batch(own_budget);
    pipeline::ThreadSnapshots({own_recording, own.tasks, own.jit_files})
        .add(batch, {}, CpuMode::kernel);
    BOOST_TEST(
        own.locations.function_at(batch.threads[0], 0xffffffff81000044, CpuMode::kernel).name ==
        "schedule");
    BOOST_TEST(own_budget.used(pipeline::Owner::dsos) < kMiB);
    return charged;
  };
  BOOST_TEST(preloaded_mib(kGiB, 2) == 16U);
  BOOST_TEST(preloaded_mib(kGiB, 1) == 0U);
  BOOST_TEST(preloaded_mib(64 * kMiB, 2) == 0U);
}

BOOST_AUTO_TEST_CASE(a_thread_id_that_is_reused_without_a_fork_record_moves_to_its_new_process) {
  StreamBuilder stream;
  stream.map({7, 0x1000, 0x1000, 0, "/a"}).map({9, 0x1000, 0x1000, 0, "/b"}).fork(7, 7, 8);
  stream.sample({.pid = 7, .tid = 8, .ip = 0x1004}).sample({.pid = 9, .tid = 8, .ip = 0x1004});
  BOOST_TEST(run("pipex script -F ip,dso | xargs", stream.pipe()) == "1004 (/a) 1004 (/b)\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
