#include <fmt/core.h>

#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(names_test, Workspace)

namespace {
constexpr u64 kKernelStart = 0xffffffff81000000;
constexpr const char* kHiddenAndShown =
    "static int hidden(int x) { return x * 3; } int shown(int x) { return hidden(x); }";

std::string sampled(const Binary& binary, const std::vector<std::string>& symbols) {
  StreamBuilder stream;
  stream.map(binary.code());
  for (const auto& symbol : symbols) stream.sample({.ip = binary.at(symbol)});
  return stream.pipe();
}
}  // namespace

BOOST_AUTO_TEST_CASE(every_linker_gives_the_same_names_and_plt_stubs) {
  for (const std::string flags :
       {"", "-fuse-ld=lld", "-Wl,-z,ibtplt", "-Wl,-Ttext-segment=0x30000000"}) {
    const Binary a = compile("a.so", "int puts(const char*); int say(void) { return puts(\"\"); }",
                             "gcc -x c -shared -fPIC " + flags);
    const u64 stub =
        std::stoull(run("objdump -d a.so | awk '/<puts@plt>:/ {print $1}'"), nullptr, 16);
    BOOST_TEST(rows(StreamBuilder()
                        .map(a.code())
                        .sample({.ip = a.at("say")})
                        .sample({.ip = kBase + stub + 2})
                        .pipe()) == "1 puts@plt; 1 say",
               flags);
  }
}

BOOST_AUTO_TEST_CASE(code_moved_onto_huge_pages_is_still_its_binarys) {
  const Binary a = library("a.so", {"low", "moved", "high"});
  const std::string stream = StreamBuilder()
                                 .map(a.code())
                                 .map({7, a.at("moved") - 4, 4096, 0, "/anon_hugepage (deleted)"})
                                 .sample({.ip = a.at("moved")})
                                 .pipe();
  BOOST_TEST(rows(stream, "-s dso,sym") == "1 a.so moved");
  BOOST_TEST(rows(run("pipex inject -B", stream), "-s dso,sym") == "1 a.so moved");
}

BOOST_AUTO_TEST_CASE(a_deleted_or_replaced_file_is_used_only_if_its_id_matches) {
  const Binary a = library("a.so", {"work"});
  const auto names = [&](const std::string& suffix, const std::string& id, u64 inode) {
    return rows(StreamBuilder()
                    .map({7, kBase + a.code_address, a.code_size, a.code_offset, a.path + suffix, 5,
                          id, inode})
                    .sample({.ip = a.at("work")})
                    .pipe(),
                "-s dso,sym");
  };
  BOOST_TEST(names(" (deleted)", a.build_id, 0) == "1 a.so work");
  BOOST_TEST(names(" (deleted)", "", 0) == "1 a.so ?");
  BOOST_TEST(names("", "another build", 0) == "1 a.so ?");
  BOOST_TEST(names("", "", 1) == "1 a.so ?");
}

BOOST_AUTO_TEST_CASE(a_routine_with_no_size_reaches_to_the_next_symbol) {
  const Binary a = compile("a.so", ".globl first, second\nfirst: .fill 64\nsecond: .fill 64\n",
                           "gcc -x assembler -shared -nostdlib");
  BOOST_TEST(rows(sampled(a, {"first", "second"})) == "1 first; 1 second");
  run("strip a.so");
  BOOST_TEST(rows(sampled(a, {"first"})) == "1 ?");
}

BOOST_AUTO_TEST_CASE(a_short_id_matches_when_it_is_padded) {
  const Binary a = library("a.so", {"work"}, "-Wl,--build-id=md5");
  BOOST_TEST(rows(StreamBuilder()
                      .build_id(a.build_id, a.path)
                      .map(a.code())
                      .sample({.ip = a.at("work")})
                      .pipe()) == "1 work");
}

BOOST_AUTO_TEST_CASE(a_stripped_file_takes_names_from_wherever_they_were_put) {
  const Binary a = compile("a.so", kHiddenAndShown, "gcc -x c -shared -fPIC -g -Wl,--build-id");
  run("objcopy --only-keep-debug a.so a.debug; objcopy -S --keep-symbol=hidden a.debug mini; xz "
      "mini; strip a.so; cp a.so bare");
  const Outcome bare = shell("pipex report", sampled(a, {"hidden", "hidden"}));
  BOOST_TEST(bare.err ==
             "pipex: warning: symbols are missing for a.so (stripped, with no debug file)\n");
  for (const std::string way :
       {"--add-gnu-debuglink=a.debug", "--add-section .gnu_debugdata=mini.xz"}) {
    run(fmt::format("objcopy {} bare a.so", way));
    BOOST_TEST(rows(sampled(a, {"hidden", "shown"})) == "1 hidden; 1 shown", way);
  }
  run(
      fmt::format("rm a.so; mkdir -p root/$PWD root/usr/lib/debug/.build-id/{0}; cp bare "
                  "root/$PWD/a.so; cp a.debug root/usr/lib/debug/.build-id/{0}/{1}.debug",
                  a.build_id_hex.substr(0, 2), a.build_id_hex.substr(2)));
  BOOST_TEST(rows(sampled(a, {"hidden"}), "-s sym --symfs root") == "1 hidden");
}

BOOST_AUTO_TEST_CASE(debuginfod_serves_a_missing_debug_file) {
  const Binary a = compile("a.so", kHiddenAndShown, "gcc -x c -shared -fPIC -g -Wl,--build-id");
  run("mkdir served; cp a.so served; strip a.so");
  write("stream", sampled(a, {"hidden"}));
  BOOST_TEST(run(R"(port=$((20000 + $$ % 10000))
    debuginfod -F served -p $port -d :memory: >log 2>&1 & trap "kill $!" EXIT
    for try in {1..50}; do
      rm -rf .cache; sleep 0.2
      DEBUGINFOD_URLS=http://127.0.0.1:$port pipex export --format folded -i stream | grep hidden && break
    done)") == ":7;hidden 1\n");
}

BOOST_AUTO_TEST_CASE(an_archive_names_symbols_once_the_binary_is_gone) {
  const Binary a = library("a.so", {"work"});
  const std::string stream = run("pipex inject --archive kept; rm a.so", sampled(a, {"work"}));
  BOOST_TEST(rows(stream) == "1 ?");
  BOOST_TEST(rows(stream, "-s sym --buildid-dir kept") == "1 work");
}

BOOST_AUTO_TEST_CASE(a_compressed_module_is_found_in_the_cache) {
  const Binary module =
      compile("m.ko", "int pad(void) { return 1; } int probe(int x) { return x; }",
              "gcc -x c -r -nostdlib -Wl,--build-id");
  run(fmt::format("d=.debug/.build-id/{}/{}; mkdir -p $d; gzip <m.ko >$d/elf",
                  module.build_id_hex.substr(0, 2), module.build_id_hex.substr(2)));
  constexpr u64 kStart = 0xffffffffc0000000;
  StreamBuilder stream;
  stream.build_id(module.build_id, "/lib/modules/gone/snd-dummy.ko.gz", CpuMode::kernel)
      .kernel(kStart, 0x1000, "/lib/modules/gone/snd-dummy.ko.gz");
  stream.sample({.ip = module.at("probe", kStart), .mode = CpuMode::kernel});
  BOOST_TEST(rows(run("pipex inject -B", stream.pipe()), "-s dso,sym") == "1 [snd_dummy] probe");
}

BOOST_AUTO_TEST_CASE(kernels_modules_bpf_and_guests_have_their_own_names) {
  write("host",
        "ffffffff81000000 T _text\r\nffffffff81001000 t in_host\r\nffffffffc0000000 t "
        "in_module\t[ext4]\r\n");
  write("guest", "ffffffff81000000 T _text\nffffffff81001000 T in_guest\n");
  constexpr u64 kMoved = kKernelStart + 0x2000000;
  constexpr u64 kProgram = 0xffffffffc1000000;
  StreamBuilder stream;
  stream.kernel(kMoved, 0x2000)
      .kernel(0xffffffffc0000000, 0x1000, "[ext4]")
      .kernel(kKernelStart, 0x2000, "[guest.kernel.kallsyms]_text", CpuMode::guest_kernel);
  stream.sample({.ip = kMoved + 0x1010, .mode = CpuMode::kernel})
      .sample({.ip = 0xffffffffc0000010, .mode = CpuMode::kernel})
      .sample({.ip = kKernelStart + 0x1010, .mode = CpuMode::guest_kernel});
  for (const u16 removes : {u16{0}, u16{1}}) {
    stream
        .side(RecordType::ksymbol, 0,
              stream.fields().put(kProgram).put(u32{64}).put(u16{1}).put(removes).put_name(
                  "bpf_prog_a"))
        .sample({.ip = kProgram, .mode = CpuMode::kernel});
  }
  for (const std::string& data : {stream.pipe(), run("pipex inject -B", stream.pipe())}) {
    BOOST_TEST(rows(data, "-s sym --kallsyms host --guestkallsyms guest") ==
               "1 ?; 1 bpf_prog_a; 1 in_guest; 1 in_host; 1 in_module");
  }
  BOOST_TEST(contains(shell("pipex report --kallsyms <(echo 0 T hidden)", stream.pipe()).err,
                      "its addresses are hidden"));
}

BOOST_AUTO_TEST_CASE(a_vmlinux_is_relocated_like_kallsyms) {
  const Binary image =
      compile("image", ".globl _text, idle\n_text: .fill 64\nidle: .fill 64\n",
              "gcc -x assembler -static -nostdlib -Wl,-Ttext=0xffffffff81000000,-e,_text");
  BOOST_TEST(rows(StreamBuilder()
                      .kernel(kKernelStart + 0x200000, 0x1000)
                      .sample({.ip = image.at("idle", 0x200000), .mode = CpuMode::kernel})
                      .pipe(),
                  "-s sym --vmlinux image") == "1 idle");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
