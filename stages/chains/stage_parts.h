#pragma once

#include "pipeline/context.h"
#include "pipeline/views/script/script_text.h"
#include "stages/build_id_injector.h"
#include "stages/build_id_lister.h"
#include "stages/deferred_callchains.h"
#include "stages/dummy_time_fixer.h"
#include "stages/exit_finder.h"
#include "stages/file_opener.h"
#include "stages/frame_pointer_checker.h"
#include "stages/ordered_events.h"
#include "stages/parallelism_counter.h"
#include "stages/process_tracker.h"
#include "stages/record_dumper.h"
#include "stages/record_encoder.h"
#include "stages/sample_aggregator.h"
#include "stages/sample_batcher.h"
#include "stages/sample_counter.h"
#include "stages/sample_decoder.h"
#include "stages/sample_printer.h"
#include "stages/sample_refuser.h"
#include "stages/selector.h"
#include "stages/sort_key_maker.h"
#include "stages/stack_inserter.h"
#include "stages/switch_keeper.h"
#include "stages/symbolizer.h"
#include "stages/task_lister.h"
#include "stages/unwinder.h"
#include "stages/wait_weigher.h"
#include "stages/waker_namer.h"
#include "stages/window_cutter.h"
#include "stages/writer.h"

namespace pipex::stages {

// The wiring: it converts to the Parts of any stage, which are all that the stage gets to see.
class StageParts {
 public:
  explicit StageParts(pipeline::Context& context) : of_(context) {}

  operator BuildIdInjector::Parts() const {
    return {of_.recording, of_.tasks,           of_.dsos,
            of_.finder,    of_.services.budget, of_.services.messages};
  }
  operator BuildIdLister::Parts() const {
    return {of_.recording, of_.tasks, of_.services.budget, of_.services.messages};
  }
  operator DeferredCallchains::Parts() const {
    return {of_.recording, of_.services.budget, of_.scratch};
  }
  operator ExitFinder::Parts() const {
    return {of_.recording, of_.finder.options(), of_.finder.host(), of_.services, of_.scratch};
  }
  operator OrderedEvents::Parts() const { return {of_.recording, of_.services.budget}; }
  operator RecordDumper::Parts() const { return {of_.recording, of_.tasks}; }
  operator TaskLister::Parts() const { return {of_.tasks, of_.scratch, of_.services.budget}; }
  operator SwitchKeeper::Parts() const {
    return {of_.recording, of_.tasks, of_.services.budget, of_.services.messages};
  }
  operator Writer::Parts() const {
    return {of_.recording, of_.services.budget, of_.services.messages};
  }
  operator FileOpener::Parts() const {
    return {of_.recording, of_.tasks, of_.dsos, of_.finder, of_.services.budget};
  }
  operator ProcessTracker::Parts() const {
    return {of_.tasks, of_.dsos, of_.finder, of_.preloader, of_.services.budget};
  }
  operator SampleBatcher::Parts() const {
    return {{of_.recording, of_.tasks, of_.jit_files}, of_.services.budget};
  }
  operator Unwinder::Parts() const {
    return {of_.recording, of_.unwind_rules,    of_.generated_code,
            of_.locations, of_.services.budget, of_.services.messages};
  }
  operator FramePointerChecker::Parts() const {
    return {of_.recording, of_.locations, of_.services.messages};
  }
  operator WaitWeigher::Parts() const {
    return {{of_.recording, of_.tasks, of_.jit_files},
            of_.locations,
            of_.services.budget,
            of_.services.messages};
  }
  operator ParallelismCounter::Parts() const { return {of_.recording, of_.tasks}; }
  operator Selector::Parts() const { return {of_.recording, of_.tasks}; }
  operator Symbolizer::Parts() const { return {of_.recording, of_.locations}; }
  operator SortKeyMaker::Parts() const { return {of_.recording, of_.trace_text}; }
  operator SampleAggregator::Parts() const {
    return {{of_.recording, of_.trace_text, of_.services.budget},
            of_.generated_code,
            of_.files.problems,
            of_.services.messages};
  }
  operator SamplePrinter::Parts() const { return {of_.recording, of_.services}; }
  operator RecordEncoder::Parts() const { return {of_.recording, of_.tasks, of_.services.budget}; }
  operator pipeline::ScriptText::Parts() const {
    return {of_.recording, of_.tasks,           of_.trace_text,
            of_.finder,    of_.services.budget, of_.services.messages};
  }

  const pipeline::Recording& recording() const { return of_.recording; }

 private:
  pipeline::Context& of_;
};

}  // namespace pipex::stages
