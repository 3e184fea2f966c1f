#pragma once
#include <boost/test/unit_test.hpp>

#include "pipeline/io/this_machine.h"
#include "test/support/needs.h"
#include "test/support/stream_builder.h"

namespace pipex::test {

// A stream of this host whose next record is made now. It has perf's own clock, which is close to
// the monotonic one where this process may not measure it.
inline StreamBuilder& now_on(StreamBuilder& stream) {
  return stream.at(static_cast<u64>(pipeline::time_on(CLOCK_MONOTONIC) +
                                    pipeline::measure_perf_clock_lead().value_or(0)));
}
inline StreamBuilder of_this_host() {
  StreamBuilder stream;
  return now_on(stream.feature(formats::feature::kHostname, pipeline::running_host_name()));
}
inline boost::unit_test::precondition needs_perf_events() {
  return needs("the right to call perf_event_open",
               [] { return pipeline::measure_perf_clock_lead().has_value(); });
}

}  // namespace pipex::test
