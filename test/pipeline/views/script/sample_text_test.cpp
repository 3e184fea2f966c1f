#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(sample_text_test, Example)

BOOST_AUTO_TEST_CASE(each_field_of_the_task_has_perfs_width) {
  StreamBuilder stream({.fields = field::kCpu});
  stream.comm(7, "app").fork(7, 7, 8);
  stream.sample({.tid = 8, .time = 12'034'567'891, .period = 2500, .cpu = 3});
  for (const auto& [fields, expected] : {std::pair("comm", "             app \n"),
                                         {"pid", "      7 \n"},
                                         {"tid", "      8 \n"},
                                         {"pid,tid", "      7/8       \n"},
                                         {"cpu", "[003] \n"},
                                         {"time", "   12.034567: \n"},
                                         {"time --ns", "   12.034567891: \n"},
                                         {"period", "      2500 \n"},
                                         {"event", "cpu-clock:HG: \n"}}) {
    BOOST_TEST(run(std::string("pipex script -F ") + fields, stream.pipe()) == expected);
  }
}

BOOST_AUTO_TEST_CASE(numbers_that_outgrow_their_columns_are_whole) {
  const std::string stream =
      StreamBuilder().sample({.time = 12'345'678'000'000'001, .period = ~u64{0}}).pipe();
  BOOST_TEST(run("pipex script -F time,period --ns", stream) ==
             "12345678.000000001: 18446744073709551615 \n");
}

BOOST_AUTO_TEST_CASE(event_names_are_padded_to_the_longest) {
  const std::string stream = StreamBuilder().event("misses").sample({.id = 2}).sample({}).pipe();
  BOOST_TEST(run("pipex script -F event", stream) == "      misses: \ncpu-clock:HG: \n");
}

BOOST_AUTO_TEST_CASE(misc_has_a_letter_for_the_mode_and_one_for_the_kind_of_record) {
  StreamBuilder stream;
  for (const auto mode : {CpuMode::kernel, CpuMode::user, CpuMode::hypervisor,
                          CpuMode::guest_kernel, CpuMode::guest_user})
    stream.sample({.mode = mode});
  stream.comm(7, "app", true).map({7, 0x1000, 0x1000, 0, "/no/data", 3});
  stream.side(RecordType::context_switch, 0x2000, stream.fields())
      .side(RecordType::context_switch, 0x6000, stream.fields());
  BOOST_TEST(run("pipex script -F misc --show-task-events --show-mmap-events --show-switch-events "
                 "| sed 's/PERF_RECORD.*//'",
                 stream.pipe()) ==
             "K     \nU     \nH     \nG     \ng     \nE     \nUM    \nS     \nSp    \n");
}

BOOST_AUTO_TEST_CASE(each_field_of_a_memory_access) {
  StreamBuilder stream({.fields = field::kAddr | field::kWeightStruct | field::kPhysAddr |
                                  field::kDataPageSize | field::kCodePageSize});
  stream.sample({.address = 0xdead0,
                 .weight = u64{12} << 32 | 345,
                 .physical_address = 0xbeef0,
                 .data_page_size = 2 * kMiB,
                 .code_page_size = 4096});
  stream.sample({.data_page_size = 1024 * kMiB});
  for (const auto& [fields, expected] : {std::pair("addr", "           dead0\n               0\n"),
                                         {"weight", "             345\n               0\n"},
                                         {"ins_lat", "              12\n               0\n"},
                                         {"phys_addr", "           beef0\n               0\n"},
                                         {"data_page_size", " 2M\n 1G\n"},
                                         {"code_page_size", " 4K\n N/A\n"}}) {
    BOOST_TEST(run(std::string("pipex script -F ") + fields, stream.pipe()) == expected);
  }
}

BOOST_AUTO_TEST_CASE(the_address_of_a_page_fault_is_named) {
  StreamBuilder stream = started({.fields = field::kAddr, .config = 2});
  stream.sample({.ip = at("main"), .address = at("release", 8)});
  BOOST_TEST(
      printed("pipex script -F event,addr,ip,sym,symoff,dso", stream.pipe()) ==
      "page-faults:HG:     7f1000001108 release+0x8 (/libc.so)     7f0000001004 main+0x4 (/app)\n");
}

BOOST_AUTO_TEST_CASE(a_data_source_is_spelled_out) {
  // From bit 0 the operation, 5 the level, 19 the snoop, 24 the lock, 26 the TLB, 33 the level's
  // number, 37 whether it is remote, and 40 what blocked it.
  StreamBuilder stream({.fields = field::kDataSource});
  stream.sample({.data_source = 2 | 0x0a << 5 | 2 << 19 | 0x1a << 26})
      .sample({.data_source = 4 | 0x44 << 5 | 16 << 19 | 2 << 24 | u64{0x24} << 26 | u64{2} << 40})
      .sample({.data_source = 2 | 2 << 5 | 1 << 24 | u64{13} << 33 | u64{1} << 37});
  BOOST_TEST(run("pipex script -F data_src", stream.pipe()) ==
             "        68100142 |OP LOAD|LVL L1 hit|SNP None|TLB L1 or L2 hit|LCK No|BLK  N/A\n"
             "     20092800884 |OP STORE|LVL L3 miss|SNP HitM|TLB Walker miss|LCK Yes|BLK  Data\n"
             "      3a01000042 |OP LOAD|LVL Remote RAM hit|SNP N/A|TLB N/A|LCK N/A|BLK  N/A\n");
}

BOOST_AUTO_TEST_CASE(registers_have_the_names_of_the_recorded_machine) {
  const auto registers = [this](const std::string& architecture, u64 mask,
                                const std::string& name) {
    StreamBuilder stream({.fields = field::kRegsUser | field::kRegsIntr,
                          .user_registers = mask,
                          .interrupt_registers = mask});
    stream.feature(formats::feature::kArch, architecture);
    stream.sample({.registers = {1, 2, 3}, .interrupt_registers = {10, 11, 12}});
    return run("pipex script -F " + name, stream.pipe());
  };
  BOOST_TEST(registers("x86_64", 0x10081, "uregs") == " ABI:2    AX:0x1    SP:0x2    R8:0x3 \n");
  BOOST_TEST(registers("x86_64", 0x10081, "iregs") == " ABI:2    AX:0xa    SP:0xb    R8:0xc \n");
  BOOST_TEST(registers("aarch64", 0x160000000, "uregs") ==
             " ABI:2   x29:0x1    lr:0x2    pc:0x3 \n");
  BOOST_TEST(registers("ppc64le", 7, "uregs") == " ABI:2    r0:0x1    r1:0x2    r2:0x3 \n");
}

BOOST_AUTO_TEST_CASE(branches_are_given_by_address_name_or_offset) {
  // The flags: mispredicted, predicted, in a transaction, aborted; cycles from bit 4, the type from
  // 20, and the speculation from 24.
  StreamBuilder stream = started({.fields = field::kBranchStack});
  stream.sample({.branches = {at("parse"), at("alloc", 0), 2 | 9 << 4 | 4 << 20, at("main"), 0x1234,
                              1 | 4 | 8 | 6 << 20 | 1 << 24}});
  BOOST_TEST(run("pipex script -F brstack", stream.pipe()) ==
             " 0x7f0000001104/0x7f1000001000/P/-/-/9/CALL/- "
             " 0x7f0000001004/0x1234/M/X/A/0/RET/SPEC_WRONG_PATH \n");
  BOOST_TEST(
      run("pipex script -F brstacksym", stream.pipe()) ==
      " parse+0x4/alloc+0x0/P/-/-/9/CALL/- main+0x4/[unknown]/M/X/A/0/RET/SPEC_WRONG_PATH \n");
  BOOST_TEST(printed("pipex script -F brstackoff,dso", stream.pipe()) ==
             " 0x1104 (/app)/0x1000 (/libc.so)/P/-/-/9/CALL/- "
             " 0x1004 (/app)/0x1234 ([unknown])/M/X/A/0/RET/SPEC_WRONG_PATH \n");
}

BOOST_AUTO_TEST_CASE(a_tracepoint_prints_through_its_format) {
  BOOST_TEST(run("pipex script -F trace", seeks({5, -1}).pipe()) == "sector=5\nsector=-1\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
