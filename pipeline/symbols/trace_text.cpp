#include "pipeline/symbols/trace_text.h"

namespace pipex::pipeline {

std::string trace_text(const Event& sample, Recording& recording, Machine& host,
                       Locations& locations) {
  const formats::Attr& attr = recording.events()[sample.attr].attr;
  if (attr.get(formats::Attr::kType) != formats::Attr::kTracepoint ||
      !attr.samples(formats::field::kRaw))
    return "";
  if (recording.tracepoints() == nullptr) return "[no format]";
  return recording.tracepoints()->describe(
      attr.get(formats::Attr::kConfig), recording.layout(sample).tail(sample.bytes()).raw,
      [&](u64& address) {
        const Location& location = locations[locations.of_kernel(host, address)];
        address -= location.function_offset;
        return std::string(locations.text(location.function));
      });
}

}  // namespace pipex::pipeline
