#include "pipeline/context.h"

namespace pipex::pipeline {

Context::Context(const Services& given_services, Recording& given_recording,
                 const SymbolOptions& options)
    : services(given_services),
      recording(given_recording),
      finder(options, recording, services.budget, services.messages),
      dsos(services.budget),
      dso_reader(options, recording, {services.budget, scratch}, services.messages, finder, dsos,
                 &services.workers),
      machines(services.budget),
      tasks(recording, machines),
      jit_files(options, recording, finder.host()),
      generated_code(
          {recording, services.budget, services.messages, dsos, options, finder.host(), scratch}),
      locations({options, dso_reader, generated_code}, services.budget),
      trace_text(recording, locations),
      unwind_rules(services.budget, dso_reader) {}

}  // namespace pipex::pipeline
