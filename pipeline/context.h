#pragma once

#include "pipeline/io/services.h"
#include "pipeline/processes/task_lookup.h"
#include "pipeline/symbols/trace_text.h"
#include "pipeline/symbols/unwind_rules.h"

namespace pipex::pipeline {

// Owns the state of one pass over one recording. No stage or view takes it: each is given the parts
// that it uses. It must outlive the chain, and the recording and the options must outlive it.
// The members are in the order in which they depend on each other.
struct Context {
  Context(const Services& given_services, Recording& given_recording,
          const SymbolOptions& given_options)
      : services(given_services), recording(given_recording), options(given_options) {}

  Services services;
  Recording& recording;
  const SymbolOptions& options;
  ScratchFile scratch;
  BinaryFinder finder{options, recording, services.budget, services.messages};
  DsoCache dsos{services.budget};
  DsoFiles files{{services.budget, scratch}, finder, dsos};
  TablePreloader preloader{files, services.workers};
  SourceLines lines{files};
  FunctionNames names{files, preloader, lines};
  Machines machines{services.budget};
  TaskLookup tasks{recording, machines};
  JitFiles jit_files{options, recording, finder.host()};  // For the thread that reads.
  GeneratedCode generated_code{
      {recording, services.budget, services.messages, dsos, options, finder.host(), scratch}};
  Locations locations{{options, files, preloader, names, lines, generated_code}, services.budget};
  TraceText trace_text{recording, locations};
  UnwindRules unwind_rules{services.budget, files};
};

}  // namespace pipex::pipeline
