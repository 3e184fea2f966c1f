#include <fmt/core.h>
#include <boost/test/unit_test.hpp>

#include "test/support/example.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(generated_code_test, Example)

namespace {
// A jitdump with one function of 24 bytes. `before` are the records that precede its load.
std::string dump_of(u64 address, const std::string& name,
                    const formats::FieldWriter& before = formats::FieldWriter(), u32 padding = 0) {
  formats::FieldWriter dump;
  // It names no machine, as with Python 3.13.0.
  dump.put(0x4a695444).put(1).put(40).put(0).put(padding).put_zeros(20).put_bytes(before.bytes());
  dump.put(0)
      .put(static_cast<u32>(57 + name.size()))
      .put(u64{0})
      .put_zeros(16)
      .put(address)
      .put(u64{24})
      .put(u64{1});
  return std::string(
      formats::as_text(dump.put_bytes(formats::as_bytes(name)).put_zeros(1).bytes()));
}

constexpr u64 kCode = 0x500000000000;
}  // namespace

BOOST_AUTO_TEST_CASE(every_file_of_every_ancestor_serves_over_any_mapping_and_from_an_archive) {
  write("jit-7.dump", dump_of(kCode, "first"));
  run("mkdir other tmp");
  write("other/jit-7.dump", dump_of(kCode + 0x100, "second"));
  write("tmp/perf-8.map", "500000001000 10 in_a_file\n600000000000 10 unmapped\n");
  StreamBuilder stream;
  stream.map({7, 0x1000, 0x1000, 0, "/jit-7.dump"})
      .map({7, 0x2000, 0x1000, 0, "/other/jit-7.dump"});
  stream.map({7, kCode, 0x1000, 0, "//anon", 7})
      .map({7, kCode + 0x1000, 0x1000, 0, "/dev/shm/code"})
      .fork(8, 7)
      .fork(9, 8);
  for (const u64 address : {kCode, kCode + 0x100, kCode + 0x1000, u64{0x600000000000}})
    stream.sample({.pid = 9, .ip = address});
  const std::string wanted = "1 first; 1 in_a_file; 1 second; 1 unmapped";
  BOOST_TEST(rows(stream.pipe(), "-s sym --symfs .") == wanted);
  const std::string archived =
      run("pipex inject --symfs . --archive kept; rm -r other tmp jit-7.dump", stream.pipe());
  BOOST_TEST(rows(archived, "-s sym --buildid-dir kept") == wanted);
}

BOOST_AUTO_TEST_CASE(the_lines_of_v8_count_from_the_code_too) {
  for (const u32 padding : {0U, 0xdeadbeefU}) {
    const u64 first = kCode + (padding != 0 ? 64 : 0);
    formats::FieldWriter lines;
    lines.put(2).put(80).put(u64{0}).put(kCode).put(u64{2});
    lines.put(first).put(3).put(0).put_name("abcd.js").put(first + 8).put(4).put(0).put_name(
        "abcd.js");
    write("jit-7.dump", dump_of(kCode, "run", lines, padding));
    BOOST_TEST(rows(StreamBuilder()
                        .map({7, 0x1000, 0x1000, 0, path("jit-7.dump")})
                        .sample({.ip = kCode + 9})
                        .pipe(),
                    "-s srcline") == "1 abcd.js:4");
  }
}

BOOST_AUTO_TEST_CASE(a_jitdumps_unwind_tables_carry_the_stack_through_its_code) {
  formats::FieldWriter tables;
  tables.put(4).put(40 + 52).put(u64{0}).put(u64{52}).put(u64{0}).put(u64{52});
  // A CIE, and an FDE that says the frame is 16 bytes.
  for (const u8 byte : std::array<u8, 24>{20, 0,    0,  0, 0,    0,  0, 0, 1,    'z', 'R', 0,
                                          1,  0x78, 16, 1, 0x1b, 12, 7, 8, 0x90, 1,   0,   0})
    tables.put(byte);
  tables.put(20).put(28).put(-24 - 32).put(24).put(u8{0}).put(u8{14}).put(u8{16}).put_zeros(9);
  write("jit-7.dump", dump_of(kCode, "stub", tables));
  StreamBuilder stream =
      started({.fields = field::kCallchain | field::kRegsUser | field::kStackUser,
               .user_registers = 0x1c0});
  stream.feature(formats::feature::kArch, "x86_64")
      .map({7, 0x1000, 0x1000, 0, path("jit-7.dump")})
      .map({7, kCode, 0x1000, 0, "//anon", 7});
  stream.sample({.ip = kCode + 4, .registers = {0, 0x8000, kCode + 4}, .stack = {0, at("main")}});
  BOOST_TEST(stacks(stream.pipe()) == "1 main;stub");
}

BOOST_AUTO_TEST_CASE(lines_whose_file_names_are_stray_bytes_take_the_functions_script) {
  formats::FieldWriter lines;
  lines.put(2).put(80).put(u64{0}).put(kCode).put(u64{2});
  for (const int line : {3, 4})
    lines.put(kCode + u64{8} * (line - 3)).put(line).put(0).put(u64{0xfe0000ff});
  write("jit-7.dump", dump_of(kCode, "JS:*run abcd.js:2:1", lines));
  BOOST_TEST(rows(StreamBuilder()
                      .map({7, 0x1000, 0x1000, 0, path("jit-7.dump")})
                      .sample({.ip = kCode + 9})
                      .pipe(),
                  "-s srcline") == "1 abcd.js:4");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
