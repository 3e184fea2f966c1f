#pragma once
#include "test/support/example.h"

namespace pipex::test {
// The example, with a stand-in for perf that `record` and `top` use in lines that start with
// `kWithFakePerf`. It writes its words to the file "words", gives the file "stream" as its
// recording, and then runs the command as perf does: with standard error as its output.
class FakePerf : public Example {
 public:
  static constexpr const char* kWithFakePerf =
      "export PIPEX_PERF=$PWD/fake-perf PATH=$PWD/with-perf:$PATH; ";

  FakePerf() {
    write("stream", profile());
    write("fake-perf", R"(#!/bin/sh
[ "$1" != --version ] || exec echo "perf version ${VERSION:-6.1}.0 libtraceevent: [ ${TRACEPOINTS:-OFF} ]"
for word; do [ "$word" != -- ] || break; printf '%s ' "$word"; shift; done >words
cat stream
[ $# = 0 ] || { shift; exec "$@" >&2; }
)");
    run("mkdir with-perf");
    write("with-perf/pipex", R"(#!/bin/sh
PATH=${PATH#*:}
case $1 in record | top) command=$1 && shift && set -- "$command" --use-perf "$@" ;; esac
exec pipex "$@"
)");
    run("chmod +x fake-perf with-perf/pipex");
  }

  std::string faked(const std::string& line) const { return run(kWithFakePerf + line); }
  // What perf gets from this line, but for what depends on the machine.
  std::string perf_words(const std::string& line) const {
    return faked(
        line +
        R"( >/dev/null; sed -E 's/^record -o - //; s/ -m [0-9]+K//; s/ -p [0-9]+ $//; s/ --control=fd:[0-9]//; s/ --no-bpf-event//; s/ --user-callchains//; s/ $//' words)");
  }
};
}  // namespace pipex::test
