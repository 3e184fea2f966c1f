#include <fmt/core.h>

#include "test/support/example.h"

namespace pipex::test {

BOOST_FIXTURE_TEST_SUITE(annotation_test, Example)

namespace {
constexpr const char* kAnnotatedSource = R"(volatile long sink;
__attribute__((noinline, visibility("hidden"))) void helper(void) { sink = 0; }
static inline long ratio(long n) {
	return sink / n; /* slow */
}
void work(long n) {
  sink = n * sink;
  sink = ratio(n);
  helper();
}
)";

// Three samples on the division, and one on the multiplication.
struct Annotated {
  explicit Annotated(const Example& example, const std::string& machine = "x86_64",
                     const std::string& flags = "") {
    binary = example.compile(
        "work.so", kAnnotatedSource,
        fmt::format("{}-linux-gnu-gcc -x c -shared -fPIC -nostdlib -O1 -g {}", machine, flags));
    const auto address_of = [&](const char* name) {
      return std::stoull(
          example.run(fmt::format(
              R"({}-linux-gnu-objdump -d work.so | awk '/\t.?{}/ {{ print $1 }}')", machine, name)),
          nullptr, 16);
    };
    divide = address_of("div");
    StreamBuilder::MapFields map = binary.code();
    map.build_id = binary.build_id;
    stream.comm(7, "app")
        .map(map)
        .sample({.ip = kBase + divide, .period = 3})
        .sample({.ip = kBase + address_of("mul")});
    Example::write("in", stream.pipe());
  }

  Binary binary;
  StreamBuilder stream;
  u64 divide = 0;
};
}  // namespace

BOOST_AUTO_TEST_CASE(instructions_have_shares_source_inlined_functions_and_targets) {
  for (const auto& [machine, name] : {std::pair("x86_64", "idiv"), {"aarch64", "sdiv"}}) {
    const Annotated work(*this, machine);
    const std::string text = run("pipex annotate -i in --stdio work");
    BOOST_TEST_CONTEXT(text) {
      BOOST_TEST(
          text.starts_with(" Percent |\tSource code & Disassembly of work.so for cpu-clock:HG (2 "
                           "samples, percent: local period)\n---"));
      BOOST_TEST(contains(text, fmt::format("\n   75.00 :   {:x}:   {}   ", work.divide, name)));
      BOOST_TEST(occurrences(text, "\n   25.00 : ") == 1U);
      BOOST_TEST(contains(text, "\n         : source:8  sink = ratio(n);\n"));
      BOOST_TEST(
          contains(text, "\n         :  ratio (inlined) source:4  return sink / n; /* slow */\n"));
      BOOST_TEST(contains(text, " <helper>\n"));
      BOOST_TEST(occurrences(text, "   ret\n") == 1U);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_line_that_was_dropped_for_memory_is_not_called_unknown) {
  Annotated work(*this);
  for (u64 ip = 1; ip < 100'000; ++ip) work.stream.sample({.ip = ip, .period = 1000});
  const std::string line = "pipex annotate -q --no-asm work --memory-limit ";
  BOOST_TEST(contains(run(line + "32M", work.stream.pipe()), "dropped to fit --memory-limit"));
  BOOST_TEST(!contains(run(line + "1G", work.stream.pipe()), "no line is known"));
}

BOOST_AUTO_TEST_CASE(the_source_alone_has_shares_numbers_and_text) {
  const Annotated work(*this);
  const std::string text = printed("cat in | pipex annotate --no-asm");
  BOOST_TEST(text.substr(text.find("-\n") + 2) == R"(         : work: 100.00% of all samples
         :
         : /source
         :     5  }
         :     6  void work(long n) {
   25.00 :     7    sink = n * sink;
   75.00 :     8    sink = ratio(n);
         :     9    helper();
         :    10  }
         :
         : ratio (inlined, and counted above), in /source
         :     2  __attribute__((noinline, visibility("hidden"))) void helper(void) { sink = 0; }
         :     3  static inline long ratio(long n) {
   75.00 :     4          return sink / n; /* slow */
         :     5  }
         :     6  void work(long n) {

)");
  BOOST_TEST(!contains(run("pipex annotate -i in --no-asm --no-inline"), "(inlined"));
  BOOST_TEST(!contains(run("pipex annotate -i in --no-inline"), "(inlined"));
  BOOST_TEST(contains(run("pipex annotate -i in --no-inline --inline"), "(inlined"));
  run("pipex export -i in -o in.pb.gz");
  BOOST_TEST(run("pipex annotate -i in.pb.gz") == run("pipex annotate -i in --asm --source"));
}

BOOST_AUTO_TEST_CASE(a_named_function_tells_of_its_other_parts_and_inlined_copies) {
  Annotated work(*this, "x86_64", "-fkeep-inline-functions");
  // The first division is now that of the copy which is not inlined.
  const u64 inlined = std::stoull(run("objdump -d work.so | grep idiv | tail -n 1"), nullptr, 16);
  work.stream.sample({.ip = kBase + inlined, .period = 4});
  BOOST_TEST(contains(run("pipex annotate --no-asm ratio", work.stream.pipe()),
                      "ratio: 37.50% of all samples\n"
                      "         : Another 50.00% is in code of this name in work\n         :\n"));
  BOOST_TEST(!contains(run("pipex annotate --no-asm", work.stream.pipe()), "Another"));

  const Binary a = compile("a.so", R"(.irp name, f, f.cold, f.part.0, f.isra.0, f.isra.1, f.g
.type \name,@function; \name: .fill 16,1,0; .size \name,16
.endr
)",
                           "gcc -x assembler -shared -nostdlib");
  StreamBuilder stream;
  stream.map(a.code()).sample({.ip = a.at("f.part.0"), .period = 4});
  for (const char* name : {"f", "f.cold", "f.isra.0", "f.isra.1", "f.g", "f.g"})
    stream.sample({.ip = a.at(name)});
  BOOST_TEST(contains(run("pipex annotate -q --no-asm f", stream.pipe()),
                      "Another 40.00% is in code of this name in f.part.0\n"
                      "         : Another 10.00% is in code of this name in f.cold\n"
                      "         : Another 10.00% is in code of this name in f.isra.0\n"
                      "         : The rest is in 1 more function\n"));
}

BOOST_AUTO_TEST_CASE(a_name_is_exact_or_else_a_pattern_or_else_inlined) {
  const auto names = [this](const std::string& flags, const std::string& stream) {
    return squeezed(
        run("pipex annotate " + flags + " | sed -n 's/^ *: \\(.*\\): .* of all samples/\\1/p'",
            stream));
  };
  BOOST_TEST(names("", profile()) == "alloc; parse; draw");
  BOOST_TEST(names("--top 1 -e cpu-clock", profile()) == "alloc");
  BOOST_TEST(names("'r[as]'", profile()) == "parse; draw");
  BOOST_TEST(names("-s draw", profile()) == "draw");
  BOOST_TEST(names("inner", inlined_profile()) == "host");
  BOOST_TEST(refusal("pipex annotate main", profile()) ==
             "no function with self samples matches 'main'");
  BOOST_TEST(contains(shell("pipex annotate a --top 2", profile()).err,
                      "only the hottest 2 of 3 matching functions"));
}

BOOST_AUTO_TEST_CASE(a_stripped_binary_is_found_in_the_cache_and_named_by_its_debug_file) {
  const Annotated work(*this);
  const std::string whole = run("pipex annotate -i in");
  const std::string& id = work.binary.build_id_hex;
  run(
      fmt::format("d=cache/.build-id/{}/{}; mkdir -p $d; objcopy --only-keep-debug work.so "
                  "$d/debug; strip work.so -o $d/elf; rm work.so",
                  id.substr(0, 2), id.substr(2)));
  const std::string text = run("pipex annotate -i in --buildid-dir cache");
  BOOST_TEST(contains(text, " <helper>\n"), text);
  BOOST_TEST(occurrences(text, "\n") == occurrences(whole, "\n"));
  const Outcome gone = shell("pipex annotate -i in");
  BOOST_TEST(contains(gone.err, "[work.so] is shown without instructions: " + path("work.so") +
                                    ": not found"),
             gone.err);
  BOOST_TEST(contains(gone.out, "   75.00 :   "));
}

BOOST_AUTO_TEST_CASE(sources_are_found_under_a_prefix_and_a_newer_one_is_warned_of) {
  const Annotated work(*this, "x86_64", "-fdebug-prefix-map=$PWD=/build/job/app");
  BOOST_TEST(contains(shell("pipex annotate -i in").err,
                      "the source /build/job/app/source is not found; see --prefix"));
  run("mkdir -p copy/app && cp -p source copy/app");
  const std::string line = "pipex annotate -i in --prefix copy --prefix-strip 2";
  BOOST_TEST((contains(shell(line).out, "/* slow */") && shell(line).err.empty()));
  BOOST_TEST(
      contains(run("pipex export -i in --format html --source --prefix copy --prefix-strip 2"),
               "/* slow */"));
  run("touch -d '+1 hour' copy/app/source");
  BOOST_TEST(
      contains(run("pipex export -i in --format html --source --prefix copy --prefix-strip 2"),
               "/source (newer than its binary)"));
  BOOST_TEST(shell(line).err ==
             "pipex: warning: copy/app/source is newer than its binary, so its lines may be the "
             "wrong ones\n");
}

BOOST_AUTO_TEST_CASE(a_source_comes_from_debuginfod) {
  const Annotated work(*this, "x86_64", "-fdebug-prefix-map=$PWD=/build");
  run(fmt::format("install -D source server/buildid/{}/source/build/source",
                  work.binary.build_id_hex));
  BOOST_TEST(contains(run("DEBUGINFOD_URLS=file://$PWD/server pipex annotate -i in --no-asm"),
                      "/* slow */"));
}

BOOST_AUTO_TEST_CASE(a_page_holds_source_only_if_asked) {
  const Annotated work(*this);
  BOOST_TEST(!contains(run("pipex export -i in --format html"), "sink"));
  BOOST_TEST(contains(run("pipex export in in --format html --source"),
                      R"([4,6,6,"        return sink / n; /* slow */"])"));
}

BOOST_AUTO_TEST_CASE(objdump_and_its_style_can_be_chosen) {
  const Annotated work(*this);
  const std::string text =
      run("pipex annotate -i in --objdump x86_64-linux-gnu-objdump -M intel -n --no-source");
  BOOST_TEST(
      contains(text, fmt::format("   75.00         1 :   {:x}:   idiv   rdi\n", work.divide)),
      text);
  BOOST_TEST(!contains(text, "sink ="));
  BOOST_TEST(refusal("pipex annotate -i in --objdump ./none") ==
             "--objdump: cannot run ./none: No such file or directory");
  BOOST_TEST(
      contains(shell("pipex annotate -i in --objdump false").err, "false ended with status 1"));
}

BOOST_AUTO_TEST_CASE(what_has_no_code_says_why) {
  BOOST_TEST(contains(shell("pipex annotate --kallsyms kallsyms", kernel_profile().pipe()).err,
                      "the kernel's code needs --vmlinux"));
  BOOST_TEST(contains(refusal("pipex annotate", "main;parse 1\n"),
                      "which has neither addresses nor lines"));
  for (const char* flags :
       {"a b", "''", "--no-asm --no-source", "--no-asm -n", "--prefix-strip 1", "--top 0"})
    BOOST_TEST(shell(std::string("pipex annotate ") + flags, profile()).status == 2, flags);
}

BOOST_AUTO_TEST_CASE(symbols_of_one_name_are_shown_whole_and_apart) {
  const Binary code = compile("two.so",
                              "int f(int x) { return x + 1; }\nint between() { return 77; }\nint "
                              "f(long x) { return x + 2; }\n",
                              "g++ -x c++ -shared -fPIC -nostdlib -g");
  write("in", StreamBuilder()
                  .map(code.code())
                  .sample({.ip = code.at("_Z1fi")})
                  .sample({.ip = code.at("_Z1fl")})
                  .pipe());
  BOOST_TEST(occurrences(run("pipex annotate -i in f"), "It is one of 2 with this name") == 2U);
  const std::string text = run("pipex export -i in --format pprof | pipex annotate f");
  BOOST_TEST((occurrences(text, "   ret\n") == 2 && occurrences(text, " 50.00 : ") == 2 &&
              !contains(text, "return 77")),
             text);
}

BOOST_AUTO_TEST_CASE(a_missing_binary_is_named_beside_the_missing_function) {
  const Annotated work(*this);
  BOOST_TEST(contains(shell("rm work.so; pipex annotate -i in ^work").err, "work.so (not found)"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
