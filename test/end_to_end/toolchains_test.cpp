#include <fmt/core.h>
#include <boost/test/unit_test.hpp>
#include <set>

#include "formats/elf/plt.h"
#include "test/support/elf_files.h"
#include "test/support/example.h"
#include "test/support/needs.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(toolchains_test, Example)

namespace {
std::string sample_at(const Binary& binary, u64 address) {
  return StreamBuilder({.fields = field::kCallchain})
      .map(binary.code())
      .sample({.ip = kBase + address})
      .pipe();
}

// Takes a label out of the file, or it would name the place.
u64 take_label(const Workspace& workspace, const Binary& binary, const std::string& label) {
  workspace.run(fmt::format("objcopy -N {} {}", label, binary.path));
  return binary.symbols.at(label);
}

constexpr const char* kInlinedInHost =
    "static inline __attribute__((always_inline)) void inner(void) { __asm__ volatile(\"spot: "
    "nop\"); }\nvoid host(void) { inner(); }";
}  // namespace

BOOST_AUTO_TEST_CASE(inlined_functions_with_no_linkage_name_keep_their_scopes) {
  const Binary a = compile(
      "a.so",
      R"(#define INLINED(label) __attribute__((always_inline)) { __asm__ volatile(#label ": nop"); }
namespace parse { namespace { struct S { void step() __attribute__((always_inline)); }; inline void S::step() { __asm__ volatile("one: nop"); } } }
struct Plain { struct { int x; } unnamed; } plain;
namespace emit { void host() { parse::S().step(); { auto in_block = []() INLINED(two); in_block(); }
  auto outer = []() INLINED(three); outer(); }
  void other() { []() INLINED(four)(); } })",
      "g++ -x c++ -O2 -g -shared -fPIC");
  const auto stack_at = [&](const char* label) {
    return stacks(sample_at(a, take_label(*this, a, label)));
  };
  BOOST_TEST(stack_at("one") == "1 emit::host;parse::(anonymous namespace)::S::step");
  BOOST_TEST(stack_at("two") == "1 emit::host;emit::host::{lambda#1}::operator()");
  BOOST_TEST(stack_at("three") == "1 emit::host;emit::host::{lambda#2}::operator()");
  BOOST_TEST(stack_at("four") == "1 emit::other;emit::other::{lambda#1}::operator()");
}

BOOST_AUTO_TEST_CASE(folded_code_has_the_name_that_goes_with_its_inlined_frames) {
  for (const std::string linker : {"lld", "gold"}) {
    const Binary a = compile(
        "a.so",
        R"(#define PAIR(name) static inline __attribute__((always_inline)) void in_##name(void) { __asm__ volatile("nop"); } \
__attribute__((visibility("protected"))) void name(void) { in_##name(); }
PAIR(one) PAIR(the_other))",
        "gcc -x c -O1 -g -shared -fPIC -ffunction-sections -Wl,--icf=all -fuse-ld=" + linker);
    BOOST_REQUIRE(a.symbols.at("one") == a.symbols.at("the_other"));
    const std::string stack = stacks(sample_at(a, a.symbols.at("one")));
    BOOST_TEST((stack == "1 one;in_one" || stack == "1 the_other;in_the_other"), stack);
  }
}

BOOST_AUTO_TEST_CASE(discarded_code_lends_no_lines) {
  std::string source =
      "volatile long sink;\nvoid hot(void) { sink++; }\n__attribute__((visibility(\"hidden\"))) "
      "void unused(void) {\n";
  for (int i = 0; i < 600; ++i) source += fmt::format("sink = sink * {} + 1;\n", i + 3);
  const Binary a = compile("a.so", source + '}',
                           "gcc -x c -O1 -g -shared -fPIC -ffunction-sections -Wl,--gc-sections");
  BOOST_TEST(rows(sample_at(a, a.symbols.at("hot") + 7), "-s srcline") == "1 source:2");
}

BOOST_AUTO_TEST_CASE(every_source_of_names_is_used) {
  const std::string source =
      "static int hidden(int x) { return x * 3; } int shown(int x) { return hidden(x); }";
  const auto name_after = [&](const std::string& change, const char* function,
                              const std::string& flags = "") {
    const Binary a = compile("a.so", source, "gcc -x c -g -shared -fPIC " + flags);
    run(change);
    return rows(sample_at(a, a.symbols.at(function) + 5));
  };
  BOOST_TEST(name_after("objcopy --only-keep-debug a.so a.debug; strip -g a.debug; strip -g -x "
                        "a.so; objcopy --add-gnu-debuglink=a.debug a.so",
                        "hidden") == "1 hidden");
  BOOST_TEST(name_after("strip --keep-section='.debug*' a.so", "hidden") == "1 hidden");
  for (const std::string style : {"gnu", "sysv"})
    BOOST_TEST(name_after("dd if=/dev/zero of=a.so bs=1 seek=40 count=8 conv=notrunc; dd "
                          "if=/dev/zero of=a.so bs=1 seek=60 count=4 conv=notrunc",
                          "shown", "-Wl,--hash-style=" + style) == "1 shown");
}

BOOST_AUTO_TEST_CASE(a_stripped_go_binary_has_names_and_lines, *needs_program("go")) {
  write("m.go",
        "package main\nvar sink int\n//go:noinline\nfunc churn() { sink++ }\nfunc main() { churn() "
        "}\n");
  run("go build -o m m.go");
  const Binary m = inspect("m");
  run("strip m");
  BOOST_TEST(rows(sample_at(m, m.symbols.at("main.churn") + 1), "-s sym,srcline") ==
             "1 main.churn m.go:4");
}

BOOST_AUTO_TEST_CASE(stripped_go_with_c_code_before_it_has_the_right_names, *needs_program("go")) {
  write("m.go",
        "package main\n// int one(void) { return 1; }\nimport \"C\"\nvar sink int\n//go:noinline\n"
        "func churn() { sink++ }\nfunc main() { C.one(); churn() }\n");
  // lld leaves pointers for the loader to fill in.
  run("go build -buildmode=pie -ldflags='-linkmode=external -extldflags=-fuse-ld=lld' -o m m.go");
  const Binary m = inspect("m");
  run("strip m");
  BOOST_TEST(rows(sample_at(m, m.symbols.at("main.churn") + 1)) == "1 main.churn");
}

BOOST_AUTO_TEST_CASE(inlined_frames_come_from_a_supplementary_file_or_a_skeleton,
                     *needs_program("clang")) {
  const Binary a = compile("a.so", kInlinedInHost, "gcc -x c -O1 -gdwarf-5 -shared -fPIC");
  run("cp a.so b.so; dwz --dwarf-5 -m common a.so b.so; readelf -S a.so | grep debug_sup");
  BOOST_TEST(stacks(sample_at(a, take_label(*this, a, "spot"))) == "1 host;inner");
  run("clang -x c -O1 -g -gsplit-dwarf -fsplit-dwarf-inlining -fPIC -c source -o c.o; rm c.dwo; "
      "gcc -shared -o c.so c.o");
  const Binary c = inspect("c.so");
  BOOST_TEST(stacks(sample_at(c, take_label(*this, c, "spot"))) == "1 host;inner");
}

BOOST_AUTO_TEST_CASE(inlined_frames_come_from_a_package) {
  write("other.c", "int other(void) { return 1; }");
  const Binary a =
      compile("a.so", kInlinedInHost, "gcc -x c -O1 -gdwarf-4 -gsplit-dwarf -shared -fPIC other.c");
  run("dwp -e a.so -o a.so.dwp; rm *.dwo");
  BOOST_TEST(stacks(sample_at(a, take_label(*this, a, "spot"))) == "1 host;inner");
}

BOOST_AUTO_TEST_CASE(libraries_inside_a_zip_file_are_told_apart_also_after_inject) {
  for (const char* making :
       {"zip -q -0 base.apk app libc.so", "zip -q -0 -fz base.apk app libc.so",
        "zip -q -0 plain.zip app libc.so; (seq 100; cat plain.zip) >base.apk"}) {
    run(std::string("rm -f base.apk; ") + making);
    const std::string archive = read("base.apk");
    StreamBuilder stream;
    for (auto map : {app.code(), libc.code(7, kLibraryBase)}) {
      map.offset += archive.find(read(map.path));
      map.path = path("base.apk");
      stream.map(map);
    }
    stream.sample({.ip = at("parse")}).sample({.ip = at("alloc")});
    BOOST_TEST(rows(stream.pipe()) == "1 alloc; 1 parse", making);
    BOOST_TEST(rows(run("pipex inject -B", stream.pipe())) == "1 alloc; 1 parse", making);
  }
}

BOOST_AUTO_TEST_CASE(a_stub_of_a_static_program_goes_by_its_slot, *needs_arm64_compiler()) {
  for (const std::string compiler : {"gcc", "aarch64-linux-gnu-gcc"}) {
    const Binary a = compile(
        "a",
        R"(static int f(void) { return 1; } void* pick_a(void) { return f; } void* pick_b(void) { return f; }
int a(void) __attribute__((ifunc("pick_a"))); int b(void) __attribute__((ifunc("pick_b"))); int _start(void) { return a() + b(); })",
        compiler + " -x c -static -nostdlib");
    const auto file = elf_at("a");
    const formats::ElfSection* stubs =
        file->section(".plt") != nullptr ? file->section(".plt") : file->section(".iplt");
    const std::set resolvers{
        formats::find_plt_stub(*file, stubs->address).value().resolver,
        formats::find_plt_stub(*file, stubs->address + stubs->size - 4).value().resolver};
    BOOST_TEST((resolvers == std::set{a.symbols.at("pick_a"), a.symbols.at("pick_b")}), compiler);
  }
}

BOOST_AUTO_TEST_CASE(a_file_of_perf_inject_jit_needs_no_identity_or_program_header) {
  run("cp app jitted-7-1.so; dd if=/dev/zero of=jitted-7-1.so bs=1 seek=56 count=2 conv=notrunc");
  auto map = app.code();
  map.path = path("jitted-7-1.so");
  map.inode = 1;
  BOOST_TEST(rows(StreamBuilder()
                      .map(map)
                      .map({7, kBase, 0x10000, 0, "//anon", 7})
                      .sample({.ip = at("parse")})
                      .pipe()) == "1 parse");
}

BOOST_AUTO_TEST_CASE(a_late_build_id_that_does_not_match_takes_the_names_away) {
  StreamBuilder stream = started();
  stream.sample(in("parse"))
      .round()
      .round()
      .round()
      .build_id("12345678", app.path)
      .sample(in("parse"));
  BOOST_TEST(run("pipex script -q -F ip,sym | awk 'NF { print $2 }' | xargs", stream.pipe()) ==
             "parse [unknown]\n");
  BOOST_TEST(rows(stream.pipe()) == "1 ?; 1 parse");
}

BOOST_AUTO_TEST_CASE(init_text_is_the_kernels_and_what_has_no_symbol_is_not) {
  write("kallsyms", "ffffffff81000000 T _text\nffffffff83000000 T start_kernel\n");
  StreamBuilder stream;
  stream.kernel(kKernelText, 0x1000);
  for (const u64 address : {0xffffffff83000004, 0xffffffff84000000})
    stream.sample({.ip = address, .mode = CpuMode::kernel});
  BOOST_TEST(rows(stream.pipe(), "-s dso,sym --kallsyms kallsyms") ==
             "1 [kernel.kallsyms] start_kernel; 1 [unknown] ?");
  BOOST_TEST(run("pipex script -F ip,sym --kallsyms kallsyms | awk '{ print $2 }' | xargs",
                 stream.pipe()) == "start_kernel [unknown]\n");
}

BOOST_AUTO_TEST_CASE(a_pipe_keeps_its_features_and_its_marker) {
  StreamBuilder stream;
  stream.raw(RecordType::feature, 0, stream.fields().put(u64{15}))
      .raw(RecordType::feature, 0, stream.fields().put(u64{33}).put(u64{62}))
      .raw(RecordType::feature, 0, stream.fields().put(u64{35}))
      .sample({});
  const Outcome passed = shell(
      "pipex inject | pipex report -q -D | grep -o 'FEATURE [0-9][0-9]*' | xargs", stream.pipe());
  BOOST_TEST(passed.out == "FEATURE 15 FEATURE 33 FEATURE 35\n");
  BOOST_TEST(passed.err.empty());
}

BOOST_AUTO_TEST_CASE(maps_that_were_cut_short_get_a_warning) {
  StreamBuilder stream;
  stream
      .side(RecordType::mmap, 0x1002,
            stream.fields().put(7).put(7).put(kBase).put(u64{4096}).put(u64{0}).put_name("/a"))
      .sample({});
  BOOST_TEST(contains(shell("pipex report", stream.pipe()).err, "the maps of 1 task early"));
}

BOOST_AUTO_TEST_CASE(data_sources_keep_their_hops) {
  const u64 remote_ram = u64{13} << 33 | u64{1} << 37 | u64{2} << 43;
  BOOST_TEST(contains(
      run("pipex script -F data_src",
          StreamBuilder({.fields = field::kDataSource}).sample({.data_source = remote_ram}).pipe()),
      "|LVL Remote node, same socket RAM"));
}

BOOST_AUTO_TEST_CASE(a_retpoline_stub_has_its_own_name_from_end_to_end) {
  const Binary a = compile("a.so", "void one(void), two(void); void host(void) { one(); two(); }",
                           "gcc -x c -shared -fPIC -nostdlib -fuse-ld=lld -Wl,-z,retpolineplt");
  std::string names;
  for (const u64 offset : {16, 48, 79, 80, 111})
    names += rows(sample_at(a, elf_at("a.so")->section(".plt")->address + offset)) + "; ";
  BOOST_TEST(names == "1 ?; 1 one@plt; 1 one@plt; 1 two@plt; 1 two@plt; ");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
