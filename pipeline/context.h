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
  Context(const Services& given_services, Recording& given_recording, const SymbolOptions& options);

  Services services;
  Recording& recording;
  ScratchFile scratch;
  BinaryFinder finder;
  DsoCache dsos;
  DsoFiles files;
  TablePreloader preloader;
  SourceLines lines;
  FunctionNames names;
  Machines machines;
  TaskLookup tasks;
  JitFiles jit_files;  // For the thread that reads.
  GeneratedCode generated_code;
  Locations locations;
  TraceText trace_text;
  UnwindRules unwind_rules;
};

}  // namespace pipex::pipeline
