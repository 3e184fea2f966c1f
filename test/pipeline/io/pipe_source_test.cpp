#include "pipeline/io/pipe_source.h"

#include <future>

#include "test/support/checks.h"
#include "test/support/process_state.h"

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(pipe_source_test)

using pipeline::PipeSource;

namespace {
// Also checks that each piece knows its place.
std::string rest_of(PipeSource& source, u64 offset) {
  std::string text;
  while (const auto piece = source.next([] {})) {
    BOOST_REQUIRE(piece->chunk->offset_of(piece->bytes.data()) == offset + text.size());
    text += formats::as_text(piece->bytes);
  }
  return text;
}
}  // namespace

struct Piped : PipeEnds {
  pipeline::MemoryBudget budget{32 * kMiB};
};

BOOST_FIXTURE_TEST_CASE(a_stalled_chain_does_not_block_the_writer_and_loses_nothing, Piped) {
  // More than the pipe and the usual queue hold together, and less than the queue may grow to.
  std::string text;
  for (const std::string part = noise(100'003); text.size() < 4 * kMiB;) text += part;
  PipeSource source(reading.get(), "a pipe", budget, 8);
  const auto writer = std::async(std::launch::async, [&] {
    pipeline::Descriptor(std::exchange(writing, {}).get(), "a pipe")
        .write_all(formats::as_bytes(text));
  });
  // The deadline only turns a hang into a failure.
  BOOST_TEST((writer.wait_for(std::chrono::minutes(1)) == std::future_status::ready));
  BOOST_TEST((rest_of(source, 8) == text));
}

BOOST_FIXTURE_TEST_CASE(a_pause_is_told_before_waiting_and_a_stop_ends_an_open_pipe, Piped) {
  PipeSource source(reading.get(), "a pipe", budget);
  BOOST_TEST(string_of(source.next([this] { send("late"); }).value().bytes) == "late");
  BOOST_TEST(!source.next([&source] { source.stop(); }));
  BOOST_TEST((::fcntl(reading.get(), F_GETFL) & O_NONBLOCK) == 0);
}

BOOST_FIXTURE_TEST_CASE(a_failed_read_is_thrown_to_the_chain, Piped) {
  const formats::UniqueFd directory(::open("/", O_RDONLY));
  PipeSource source(directory.get(), "the input", budget);
  BOOST_TEST(thrown_by<std::system_error>([&] { rest_of(source, 0); }) ==
             "cannot read the input: Is a directory");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
