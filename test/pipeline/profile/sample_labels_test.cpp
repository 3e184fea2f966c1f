#include "pipeline/profile/sample_labels.h"

#include "formats/pprof_writer.h"
#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(sample_labels_test, Example)

BOOST_AUTO_TEST_CASE(labels_group_select_and_survive_a_merge) {
  write("in", profile());
  run("pipex export in -S parse --label route=login --label zone=a -o 1.pb.gz; "
      "pipex export in -S draw --label route=search --label zone=a -o 2.pb.gz; "
      "pipex export in -S alloc -o 3.pb.gz; pipex export ?.pb.gz -o all.pb.gz");
  const auto by = [this](const std::string& flags) {
    return table("--no-children -g none -F period," + flags, read("all.pb.gz"));
  };
  BOOST_TEST(by("label.route") == "120 [none]; 50 login; 30 search");
  BOOST_TEST(by("label.zone,label.comm") == "120 [none] app; 80 a app");
  BOOST_TEST(by("sym --where route=search") == "30 [.] draw");
  BOOST_TEST(by("sym --where route=search --where route=login --where zone=a") ==
             "50 [.] parse; 30 [.] draw");
  BOOST_TEST(by("sym --where route=search --where zone=b") == "");
  BOOST_TEST(run("pipex export all.pb.gz --format folded --where route=login") ==
             "app;main;parse 50\n");
  BOOST_TEST(run("pipex diff all.pb.gz all.pb.gz --where route=login --format json | jq -c "
                 "'[.functions[].name]'") == "[\"parse\"]\n");
  BOOST_TEST(table("--no-children -g none -F period,label.route",
                   run("pipex export all.pb.gz --label route=new --format pprof")) == "200 new");
}

BOOST_AUTO_TEST_CASE(a_number_keeps_its_unit_through_an_export) {
  std::string file;
  formats::PprofWriter writer([&file](Bytes bytes) { file += formats::as_text(bytes); });
  for (const char* text : {"", "samples", "count", "size", "furlongs"}) writer.add_text(text);
  writer.add_sample_type({1, 2});
  writer.add_sample({}, std::array<u64, 1>{3},
                    std::array{formats::PprofWriter::Label{3, 0, -64, 4}});
  writer.finish({1, 2}, 1, 1, 2);
  const std::string exported = run("pipex export --format pprof", file);
  BOOST_TEST(table("-F period,label.size", exported) == "3 -64");
  BOOST_TEST(run("zcat | grep -ac 'furlongs[^\\]'", exported) != "0\n");
}

BOOST_AUTO_TEST_CASE(a_program_may_use_the_keys_that_pipex_uses) {
  std::string file;
  formats::PprofWriter writer([&file](Bytes bytes) { file += formats::as_text(bytes); });
  for (const char* text : {"", "samples", "count", "pid", "state", "open"}) writer.add_text(text);
  writer.add_sample_type({1, 2});
  writer.add_sample({}, std::array<u64, 1>{3},
                    std::array<formats::PprofWriter::Label, 2>{{{3, 5, 0}, {4, 5, 0}}});
  writer.finish({1, 2}, 1, 1, 2);
  BOOST_TEST(table("-F period,label.pid,label.state", run("pipex export --format pprof", file)) ==
             "3 open open");
}

BOOST_AUTO_TEST_CASE(the_state_of_a_thread_goes_by_the_name_of_its_label) {
  std::string file;
  formats::PprofWriter writer([&file](Bytes bytes) { file += formats::as_text(bytes); });
  for (const char* text : {"", "samples", "count", "thread_state", "sleeping"})
    writer.add_text(text);
  writer.add_sample_type({1, 2});
  writer.add_sample({}, std::array<u64, 1>{3},
                    std::array<formats::PprofWriter::Label, 1>{{{3, 4, 0}}});
  writer.finish({1, 2}, 1, 1, 2);
  BOOST_TEST(table("-F period,label.thread_state,label.state", file) == "3 sleeping [none]");
}

BOOST_AUTO_TEST_CASE(inputs_without_labels_are_refused) {
  BOOST_TEST(contains(refusal("pipex report --where a=b", profile()), "has no labels for --where"));
  BOOST_TEST(contains(refusal("pipex report --where a=b", "main 1\n"), "--where cannot apply"));
  BOOST_TEST(contains(refusal("pipex report -s label.a", profile()), "needs a pprof file"));
}

BOOST_AUTO_TEST_CASE(the_text_is_the_same_in_any_order_and_holds_any_bytes) {
  const pipeline::SampleLabel text{"a", "x\ny"}, number{"b", "7", true, "bytes"};
  BOOST_TEST(pipeline::encode_labels({text, number}) == pipeline::encode_labels({number, text}));
  BOOST_TEST((pipeline::decode_labels(pipeline::encode_labels({text, number})) ==
              std::vector<pipeline::SampleLabel>{{"a", "x\\x0ay"}, number}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
