#include "pipeline/context.h"

namespace pipex::pipeline {

Context::Context(const Services& given_services, Recording& given_recording,
                 const SymbolOptions& options)
    : services(given_services),
      recording(given_recording),
      finder(options, recording, services.budget, services.messages),
      dsos(services.budget),
      files({services.budget, scratch}, finder, dsos),
      preloader(files, services.workers),
      lines(files),
      names(files, preloader, lines),
      machines(services.budget),
      tasks(recording, machines),
      jit_files(options, recording, finder.host()),
      generated_code(
          {recording, services.budget, services.messages, dsos, options, finder.host(), scratch}),
      locations({options, files, preloader, names, lines, generated_code}, services.budget),
      trace_text(recording, locations),
      unwind_rules(services.budget, files) {}

}  // namespace pipex::pipeline
