#include "test/support/recorded.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(runtime_options_test, Recorded, *needs_perf_events())

namespace {
constexpr const char* kFibonacci =
    "function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }\n"
    "for (const end = Date.now() + 300; Date.now() < end;) fibonacci(25);\n";
}  // namespace

BOOST_AUTO_TEST_CASE(a_script_gets_the_options_before_the_users_own_and_one_line_says_so) {
  write("wrapper",
        "#!/bin/sh\necho \"$NODE_OPTIONS|$PYTHONPERFSUPPORT|${JAVA_TOOL_OPTIONS##* }\"\n");
  const std::string line =
      std::string("chmod +x wrapper; NODE_OPTIONS=--mine PYTHONPERFSUPPORT=0 ") + kRecord;
  const Outcome outcome = shell(line + "timeout 9 ./wrapper");
  BOOST_TEST(
      outcome.out ==
      "--perf-basic-prof --interpreted-frames-native-stack --mine|0|-XX:+DumpPerfMapAtExit\n");
  BOOST_TEST(outcome.err.starts_with("pipex: set NODE_OPTIONS, JAVA_TOOL_OPTIONS to get"));
  BOOST_TEST(run(line + "--no-runtime-flags ./wrapper") == "--mine|0|\n");
}

BOOST_AUTO_TEST_CASE(other_commands_keep_their_environment) {
  run(fmt::format("diff <({0} sh -c env | {1}) <(sh -c env | {1})", kRecord,
                  "grep -v -e ^_= -e ^SHLVL= -e ^PIPEX_ | sort"));
  BOOST_TEST(run(std::string(kRecord) +
                 "sh -c 'echo $PYTHONPERFSUPPORT$NODE_OPTIONS || a/python3'") == "1\n");
}

BOOST_AUTO_TEST_CASE(node_has_names_and_leaves_no_log_but_the_users_own, *needs_program("node")) {
  run("mkdir web own");
  write("web/a.js", kFibonacci);
  write("worker.js",
        "process.chdir('web');\n"
        "new (require('worker_threads').Worker)('setTimeout(() => {}, 100)', {eval: true});\n");
  run(std::string(kRecord) + "node worker.js; ! ls web/isolate*");
  run(std::string(kRecord) + "-e cpu-clock sh -c 'cd web; node a.js; cd ../own; node --prof -e 1'");
  BOOST_TEST(weight_of("node::Start.*fibonacci.*fibonacci") > 50);
  BOOST_TEST(run("find . -name 'isolate*' | cut -d/ -f2") == "own\n");
}

BOOST_AUTO_TEST_CASE(node_keeps_its_output_where_it_cannot_write_a_log,
                     *needs_program("node") * needs_root()) {
  run("mkdir -m 555 closed");
  write("a.js", std::string(kFibonacci) + "console.log(42);");
  const std::string record = std::string(kAsNobody) + "cd closed; nobody record -o ../perf.data ";
  const Outcome wrapped = shell(record + "sh -c 'node ../a.js'");
  BOOST_TEST(wrapped.out == "42\n");
  BOOST_TEST(contains(wrapped.err, "run this in a writable directory"));
  BOOST_TEST(run(record + "node ../a.js") == "42\n");
  BOOST_TEST(run("chmod a+r perf.data; " + std::string(kAsNobody) +
                 "nobody report -i perf.data | grep -c -m 1 fibonacci") == "1\n");
}

BOOST_AUTO_TEST_CASE(java_has_names, *needs_program("javac")) {
  write("A.java", R"(class A {
  static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
  public static void main(String[] words) { System.out.println(fibonacci(38)); } })");
  run(std::string("javac A.java; ") + kRecord + "-e cpu-clock java A");
  BOOST_TEST(weight_of("JavaMain.*fibonacci.*fibonacci") > 20);
}

BOOST_AUTO_TEST_CASE(java_is_told_to_keep_its_code, *needs_program("java")) {
  BOOST_TEST(run(std::string(kRecord) + "java -XX:+PrintFlagsFinal -version | "
                                        "awk '$2 == \"MethodFlushing\" { print $4 }'") ==
             "false\n");
}

BOOST_AUTO_TEST_CASE(attaching_to_a_runtime_with_no_map_says_how_to_get_names,
                     *needs_program("node")) {
  const auto said = [this](const std::string& flags, const char* prepare = "true") {
    return shell(fmt::format("node {} -e 'console.log(); setTimeout(() => {{}}, 9000)' >ready & "
                             "until [ -s ready ]; do sleep 0.02; done; {}; {} -p $! true; "
                             "kill $!; rm -f ready /tmp/perf-$!.map",
                             flags, prepare, kRecord))
        .err;
  };
  BOOST_TEST(contains(said(""), "is Node with no perf map"));
  BOOST_TEST(contains(said("", "touch -d yesterday /tmp/perf-$!.map"), "is Node with no perf map"));
  BOOST_TEST(!contains(said("--perf-basic-prof"), "no perf map,"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
