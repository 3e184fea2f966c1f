#include "pipeline/io/output.h"

#include "test/support/checks.h"
#include "test/support/process_state.h"
#include "test/support/workspace.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(output_test)

using pipeline::Output;

struct Written : Workspace {
  pipeline::MemoryBudget budget{32 * kMiB};
  Output output{formats::UniqueFd(::creat("out", 0600)).get(), "the file", budget};
};

BOOST_FIXTURE_TEST_CASE(more_than_all_buffers_hold_arrives_in_order, Written) {
  const std::string large = noise(5 * Output::kBufferSize + 1);
  output.write("start");
  output.write(large);
  output.commit(std::copy_n("end", 3, output.reserve(Output::kBufferSize)));
  BOOST_TEST(output.drain() == large.size() + 8);
  BOOST_TEST((read("out") == "start" + large + "end"));
  BOOST_TEST(budget.used(pipeline::Owner::output) == kMiB);
}

BOOST_FIXTURE_TEST_CASE(a_filter_sees_whole_writes_and_only_later_ones, Written) {
  std::vector<std::size_t> sizes;
  output.write("plain ");
  output.set_filter([&sizes](Bytes bytes) {
    sizes.push_back(bytes.size());
    return bytes.first(1);
  });
  for (const char letter : {'a', 'b', 'c'}) output.write(std::string(100'000, letter));
  output.set_filter({});
  output.write(" plain");
  BOOST_TEST(output.drain() == 14U);
  BOOST_TEST(read("out") == "plain ac plain");
  BOOST_TEST(spaced(sizes) == "200000 100000");
}

BOOST_FIXTURE_TEST_CASE(rewinding_drops_the_end, Written) {
  output.write("kept, dropped");
  output.rewind_to(4);
  output.write("!");
  BOOST_TEST(output.drain() == 5U);
  BOOST_TEST(read("out") == "kept!");
  BOOST_TEST(!output.is_terminal());
}

BOOST_FIXTURE_TEST_CASE(a_failure_is_thrown_later_and_nothing_is_written_past_it, Written) {
  output.set_filter([](Bytes bytes) {
    if (formats::as_text(bytes) == "second") throw std::runtime_error("failed");
    return bytes;
  });
  for (const char* text : {"first", "second", "third"}) {
    output.write(text);
    output.flush();
  }
  BOOST_TEST(thrown_by<std::runtime_error>([&] { output.drain(); }) == "failed");
  BOOST_TEST(output.drain() == 5U);
  BOOST_TEST(read("out") == "first");
}

BOOST_FIXTURE_TEST_CASE(a_full_disk_is_an_error_and_a_reader_that_left_is_told_apart, Written) {
  output.write("text");
  BOOST_TEST(thrown_by<std::system_error>([&] {
               const FullDisk full;
               output.drain();
             }) == "cannot write to the file: File too large");
  const IgnoredSignal ignored(SIGPIPE);
  Output piped(PipeEnds().writing.get(), "a pipe", budget);
  piped.write("text");
  BOOST_CHECK_THROW(piped.drain(), pipeline::ReaderGone);
  BOOST_TEST(thrown_by<std::system_error>([&] {
               piped.rewind_to(0);
             }).starts_with("cannot shorten the output"));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
