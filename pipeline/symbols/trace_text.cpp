#include "pipeline/symbols/trace_text.h"

namespace pipex::pipeline {

std::string TraceText::of(const SampledThread& thread, const Sample& sample) {
  const formats::Attr& attr = recording_.events()[sample.record_event].attr;
  if (sample.record == nullptr || !attr.has_trace_data()) return "";
  if (recording_.tracepoints() == nullptr) return "[no format]";
  const auto find_function = [&](u64& address) {
    const Locations::FunctionPlace function =
        locations_.function_at(thread, address, CpuMode::kernel);
    address -= function.offset;
    return function.name;
  };
  const std::lock_guard lock(mutex_);
  return recording_.tracepoints()->describe(attr.get(formats::Attr::kConfig),
                                            tail_of(recording_, sample).raw, find_function);
}

}  // namespace pipex::pipeline
