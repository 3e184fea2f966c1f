#include <fmt/format.h>
#include <sstream>

#include "test/support/judging.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(name_matching_test, Judging)

BOOST_AUTO_TEST_CASE(the_parts_and_tiers_of_a_function_are_one) {
  BOOST_TEST(judged({"app;f.part.0 601\napp;f.cold 100\napp;g 300\n"},
                    {"app;f.llvm.12 701\napp;g 300\n"}) == "passed");
  BOOST_TEST(judged({"node;JS:~f /a/w.js:1:9 501\nnode;JS:*f /a/w.js:1:9 500\n"},
                    {"node;JS:^f /b/w.js:2:9 1001\n"}) == "passed");
}

BOOST_AUTO_TEST_CASE(line_numbers_and_thread_ids_change_nothing) {
  BOOST_TEST(judged({"app-4242/4243;(anonymous:L#42:C#16) 701\napp-4242/4243;g 300\n"},
                    {"app-977/980;(anonymous:L#45:C#16) 701\napp-977/980;g 300\n"}) == "passed");
}

BOOST_AUTO_TEST_CASE(script_functions_of_one_name_are_paired_by_their_order) {
  const Runs before{"node;JS:* /a/w.js:1:9 801\nnode;JS:* /a/w.js:2:9 200\n"};
  BOOST_TEST(judged(before, {"node;JS:* /b/w.js:2:9 801\nnode;JS:* /b/w.js:3:9 200\n"}) ==
             "passed");
  BOOST_TEST(judged(before, {"node;JS:* /b/w.js:2:9 201\nnode;JS:* /b/w.js:3:9 800\n"}) ==
             "failed +JS:* /b/w.js:3:9 -JS:* /b/w.js:2:9");
}

BOOST_AUTO_TEST_CASE(scripts_of_one_name_in_two_directories_stay_apart) {
  const Runs before{"py;py::run:/1/a/job.py 801\npy;py::run:/1/b/job.py 200\n"};
  BOOST_TEST(judged(before, {"py;py::run:/2/a/job.py 801\npy;py::run:/2/b/job.py 200\n"}) ==
             "passed");
  BOOST_TEST(judged(before, {"py;py::run:/2/a/job.py 201\npy;py::run:/2/b/job.py 800\n"}) ==
             "failed +py::run:/2/b/job.py -py::run:/2/a/job.py");
}

BOOST_AUTO_TEST_CASE(overloads_and_static_functions_stay_apart_also_through_pprof) {
  write("one.cpp", "static void step() {}\nvoid put(int) { step(); }\n");
  write("two.cpp", "static void step() {}\nvoid put(long) { step(); }\n");
  run("g++ -g -shared -fPIC -o both.so one.cpp two.cpp");
  const auto recording = [this](const std::string& pattern, int first, int second) {
    std::istringstream addresses(run("nm -n both.so | awk '/" + pattern + "/ { print $1 }'"));
    StreamBuilder stream;
    stream.map({.start = kLibraryBase, .size = 0x10000, .path = path("both.so")});
    for (const int count : {first, second}) {
      u64 address = 0;
      addresses >> std::hex >> address;
      for (int i = 0; i < count; ++i) stream.sample({.ip = kLibraryBase + address});
    }
    return stream.pipe();
  };
  for (const auto& [pattern, wanted] : {std::pair("put", "failed +put(int) -put(long)"),
                                        {"step", "failed +step (one.cpp) -step (two.cpp)"}}) {
    const Runs changed{recording(pattern, 400, 100)};
    BOOST_TEST(judged({recording(pattern, 100, 400)}, changed) == wanted);
    BOOST_TEST(judged({run("pipex export base0 --format pprof")}, changed) == wanted);
    // A folded file cannot tell them apart, so they count as one on both sides.
    BOOST_TEST(judged({run("pipex export base0 --format folded")}, changed) == "passed");
  }
}

BOOST_AUTO_TEST_CASE(a_function_with_lines_from_a_header_stays_one_through_pprof) {
  write("part.h", "x *= 3;\n");
  write("a.c", "int work(volatile int x) {\n#include \"part.h\"\nreturn x; }\n");
  const Binary binary = compile("a.so", "#include \"a.c\"\n", "gcc -x c -g -shared -fPIC");
  StreamBuilder stream;
  stream.map({.start = kLibraryBase, .size = 0x10000, .path = binary.path});
  for (u64 offset = 0; offset < 20; ++offset)
    stream.sample({.ip = kLibraryBase + binary.symbols.at("work") + offset});
  const std::string exported = run("pipex export --format pprof", stream.pipe());
  BOOST_TEST(run("zcat | grep -ac part.h", exported) == "1\n");
  diff_of({exported}, {exported});
  BOOST_TEST(field("[.functions[].name]") == R"(["work"])");
}

BOOST_AUTO_TEST_CASE(a_closure_that_is_added_before_others_changes_nothing) {
  for (const char* pattern : {"main::{{lambda(int)#{}}}::operator()", "main::$_{}::operator()",
                              "main::{{lambda#{}}}::operator()", "main::{{closure#{}}}",
                              "main.main.func{}", "App.lambda$run${}"}) {
    const auto name = [pattern](int number) { return fmt::format(fmt::runtime(pattern), number); };
    const auto runs = [&](int first, int weight) {
      return Runs(3, phases(4000) + fmt::format("app;main;{} {}\napp;main;{} {}\n", name(first),
                                                3000, name(first + 1), weight));
    };
    BOOST_TEST(judged(runs(1, 1000), runs(2, 1000)) == "passed");
    BOOST_TEST(judged(runs(1, 1000), runs(2, 2000)) == "failed +" + name(3));
  }
}

BOOST_AUTO_TEST_CASE(templates_over_closures_whose_numbers_changed_are_paired) {
  const auto recording = [this](const std::string& name, const std::string& before) {
    compile(name,
            "template <class F> void apply(F) {}\nvoid run() { " + before +
                "apply([] {}); apply([] {}); }\n",
            "g++ -x c++ -shared -fPIC");
    std::istringstream addresses(run("nm -n " + name + " | awk '/apply/ { print $1 }'"));
    StreamBuilder stream;
    stream.map({.start = kLibraryBase, .size = 0x10000, .path = path(name)});
    for (const int count : {400, 100}) {
      u64 address = 0;
      addresses >> std::hex >> address;
      for (int i = 0; i < count; ++i) stream.sample({.ip = kLibraryBase + address});
    }
    return stream.pipe();
  };
  BOOST_TEST(judged({recording("a.so", "")}, {recording("b.so", "[] {}(); ")}) == "passed");
  BOOST_TEST(field(".functions | length") == "2");
}

BOOST_AUTO_TEST_CASE(closures_keep_their_numbers_unless_their_order_fits_better) {
  const auto runs = [](std::initializer_list<int> weights) {
    std::string stacks = phases(4000);
    for (int number = 1; const int weight : weights)
      stacks += fmt::format("app;main;main.func{} {}\n", number++, weight);
    return Runs(3, stacks);
  };
  BOOST_TEST(judged(runs({200, 3000, 500, 0}), runs({0, 3000, 500, 200})).starts_with("passed"));
  BOOST_TEST(judged(runs({2000, 1000}), runs({0, 3000})) == "failed +main.func2 -main.func1");
  BOOST_TEST(judged(runs({0, 3000, 1000}), runs({1000, 3000, 1000})) == "failed +main.func1");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
