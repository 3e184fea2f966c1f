#include "formats/compression/gzip_writer.h"

#include "test/support/checks.h"
#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(gzip_writer_test, Workspace)

BOOST_AUTO_TEST_CASE(gzip_reads_what_was_written_in_pieces) {
  for (const std::string& text : {std::string(), noise(200'000)}) {
    std::string packed;
    formats::GzipWriter writer([&packed](Bytes bytes) { packed += formats::as_text(bytes); });
    writer.write(formats::as_bytes(text));
    writer.write({});
    writer.write(formats::as_bytes(text));
    writer.finish();
    BOOST_TEST((run("gzip -d", packed) == text + text));
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
