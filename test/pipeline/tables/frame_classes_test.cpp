#include "pipeline/tables/frame_classes.h"

#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(frame_classes_test, Example)

namespace {
// `alloc` is called from two places on one line of `main`, and from one on the next line.
std::string three_call_sites(const Example& example) {
  StreamBuilder stream = example.started();
  for (const auto& [offset, period] : {std::pair<u64, u64>(4, 5), {8, 3}, {20, 2}}) {
    stream.sample(
        {.ip = example.at("alloc"), .period = period, .callers = {example.at("main", offset)}});
  }
  return stream.pipe();
}
}  // namespace

BOOST_AUTO_TEST_CASE(call_sites_merge_by_function_by_line_or_not_at_all) {
  const std::string stream = three_call_sites(*this);
  BOOST_TEST(table("-s sym --no-children -g folded,function", stream) ==
             "100.00% [.] alloc; 100.00% alloc;main");
  BOOST_TEST(table("-s sym --no-children -g folded,srcline", stream) ==
             "100.00% [.] alloc; 80.00% alloc alloc.c:10;main app.c:10; "
             "20.00% alloc alloc.c:10;main app.c:11");
  BOOST_TEST(table("-s sym --no-children -g folded,address", stream) ==
             "100.00% [.] alloc; 50.00% alloc alloc.c:10;main app.c:10; "
             "30.00% alloc alloc.c:10;main app.c:10; 20.00% alloc alloc.c:10;main app.c:11");
}

BOOST_AUTO_TEST_CASE(without_lines_an_offset_tells_places_apart) {
  run("strip -g libc.so");
  const std::string stream = started()
                                 .sample({.ip = at("alloc", 4), .period = 3})
                                 .sample({.ip = at("alloc", 32), .period = 1})
                                 .pipe();
  BOOST_TEST(table("-s sym --no-children -g folded,address", stream) ==
             "100.00% [.] alloc; 75.00% alloc +4; 25.00% alloc +32");
  BOOST_TEST(table("-s srcline --no-children", stream) == "75.00% alloc+4; 25.00% alloc+32");
}

BOOST_AUTO_TEST_CASE(rows_merge_as_far_as_their_keys_allow) {
  StreamBuilder stream = started({});
  stream.sample({.ip = at("main"), .period = 4}).sample({.ip = at("main", 20), .period = 3});
  stream.sample(in("draw", 2)).sample(in("parse", 1));
  BOOST_TEST(table("-s srcline", stream.pipe()) ==
             "40.00% app.c:10; 30.00% app.c:11; 20.00% app.c:30; 10.00% parse.c:20");
  BOOST_TEST(table("-s sym", stream.pipe()) ==
             "70.00% [.] main; 20.00% [.] draw; 10.00% [.] parse");
  BOOST_TEST(table("-s srcfile", stream.pipe()) == "90.00% app.c; 10.00% parse.c");
  BOOST_TEST(table("-s dso", stream.pipe()) == "100.00% app");
}

BOOST_AUTO_TEST_CASE(one_function_is_one_row_wherever_it_is_mapped) {
  constexpr u64 kElsewhere = 0x7f5000000000;
  StreamBuilder stream = started({});
  stream.map(app.code(8, kElsewhere)).sample(in("main"));
  stream.sample({.pid = 8, .ip = app.at("main", kElsewhere)});
  BOOST_TEST(table("-s sym", stream.pipe()) == "100.00% [.] main");
}

BOOST_AUTO_TEST_CASE(namesakes_in_two_files_are_two_rows) {
  constexpr u64 kElsewhere = 0x7f5000000000;
  const Binary other = library("other.so", {"alloc"});
  StreamBuilder stream = started({});
  stream.map(other.code(7, kElsewhere)).sample(in("alloc", 3));
  stream.sample({.ip = other.at("alloc", kElsewhere)});
  BOOST_TEST(table("-s sym", stream.pipe()) == "75.00% [.] alloc; 25.00% [.] alloc");
}

BOOST_AUTO_TEST_CASE(each_address_with_no_name_is_a_row) {
  StreamBuilder stream = started({});
  stream.sample({.ip = kBase + 0x1f00, .period = 2}).sample({.ip = kBase + 0x1f00});
  stream.sample({.ip = kBase + 0x1f08});
  BOOST_TEST(table("-s sym", stream.pipe()) ==
             "75.00% [.] 0x0000000000001f00; 25.00% [.] 0x0000000000001f08");
}

BOOST_AUTO_TEST_CASE(with_any_number_of_workers_a_class_is_its_first_frame) {
  constexpr u32 kFunctions = 1009;
  pipeline::Profile profile;
  for (u32 i = 0; i < 70'000; ++i)
    profile.frames.intern(
        {.offset = i, .function = profile.texts.intern(std::to_string(i % kFunctions))});
  for (const unsigned jobs : {1, 4}) {
    pipeline::WorkerPool workers(jobs);
    const pipeline::FrameClasses classes(profile, pipeline::FramePart::function, workers);
    u32 wrong = 0;
    for (pipeline::FrameId id = 1; id < profile.frames.size(); ++id)
      wrong += classes.of(id) != 1 + (id - 1) % kFunctions ? 1 : 0;
    BOOST_TEST(wrong == 0U);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
