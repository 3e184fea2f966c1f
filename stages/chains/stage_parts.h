#pragma once

#include "pipeline/context.h"
#include "stages/address_counter.h"
#include "stages/build_id_injector.h"
#include "stages/build_id_lister.h"
#include "stages/chain_checker.h"
#include "stages/deferred_callchains.h"
#include "stages/dummy_times.h"
#include "stages/exit_finder.h"
#include "stages/file_opener.h"
#include "stages/histogram.h"
#include "stages/kernel_preloader.h"
#include "stages/link_register_repair.h"
#include "stages/ordered_events.h"
#include "stages/process_tracker.h"
#include "stages/record_dumper.h"
#include "stages/sample_counter.h"
#include "stages/sample_dropper.h"
#include "stages/sample_keyer.h"
#include "stages/sample_row_printer.h"
#include "stages/script_printer.h"
#include "stages/selector.h"
#include "stages/switch_keeper.h"
#include "stages/symbolizer.h"
#include "stages/task_lister.h"
#include "stages/unwind_lookahead.h"
#include "stages/unwinder.h"
#include "stages/wait_weigher.h"
#include "stages/window_cutter.h"
#include "stages/writer.h"

namespace pipex::stages {

// The wiring: it converts to the Parts of any stage, which are all that the stage gets to see.
class StageParts {
 public:
  explicit StageParts(pipeline::Context& context) : of_(context) {}

  operator AddressCounter::Parts() const {
    return {of_.recording,  of_.tasks,           of_.locations,
            of_.dso_reader, of_.services.budget, of_.services.workers};
  }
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
  operator ChainChecker::Parts() const {
    return {of_.recording, of_.tasks, of_.locations, of_.services.messages};
  }
  operator ExitFinder::Parts() const {
    return {of_.recording, of_.finder.options(), of_.finder.host(), of_.services, of_.scratch};
  }
  operator FileOpener::Parts() const { return {of_.recording, of_.tasks, of_.dsos, of_.finder}; }
  operator KernelPreloader::Parts() const { return {of_.tasks, of_.dso_reader}; }
  operator LinkRegisterRepair::Parts() const {
    return {of_.recording, of_.tasks, of_.unwind_rules, of_.services.budget};
  }
  operator OrderedEvents::Parts() const { return {of_.recording, of_.services.budget}; }
  operator ProcessTracker::Parts() const { return {of_.tasks, of_.dsos, of_.finder}; }
  operator RecordDumper::Parts() const { return {of_.recording, of_.tasks}; }
  operator SampleKeyer::Parts() const { return {of_.recording, of_.tasks, of_.locations}; }
  operator SampleCounter::Parts() const { return {of_.locations}; }
  operator SampleDropper::Parts() const { return {of_.recording, of_.tasks, of_.services.budget}; }
  operator SampleRowPrinter::Parts() const {
    return {of_.recording, of_.locations, of_.services.budget};
  }
  operator ScriptPrinter::Parts() const {
    return {of_.recording,       of_.tasks,      of_.locations,
            of_.services.budget, of_.dso_reader, of_.services.messages};
  }
  operator Selector::Parts() const { return {of_.recording, of_.tasks, of_.locations}; }
  operator Symbolizer::Parts() const {
    return {of_.recording, of_.tasks, of_.locations, of_.services.budget};
  }
  operator TaskLister::Parts() const { return {of_.tasks, of_.scratch, of_.services.budget}; }
  operator UnwindLookahead::Parts() const {
    return {of_.recording, of_.tasks, of_.unwind_rules, of_.services.budget, of_.services.workers};
  }
  operator Unwinder::Parts() const {
    return {of_.recording,       of_.tasks,
            of_.unwind_rules,    of_.locations.generated_code(),
            of_.services.budget, of_.services.messages};
  }
  operator DummyTimes::Parts() const { return {of_.recording, of_.services.messages}; }
  operator SwitchKeeper::Parts() const {
    return {of_.recording, of_.tasks, of_.services.budget, of_.services.messages};
  }
  operator WaitWeigher::Parts() const {
    return {of_.recording, of_.tasks, of_.locations, of_.services.budget, of_.services.messages};
  }
  operator WindowCutter::Parts() const { return {of_.recording}; }
  operator Writer::Parts() const {
    return {of_.recording, of_.services.budget, of_.services.messages};
  }
  operator Histogram::Parts() const { return {builder_parts(), of_.unwind_rules}; }
  pipeline::ProfileBuilder::Parts builder_parts() const {
    return {of_.recording, of_.tasks, of_.locations, of_.services.budget, of_.services.messages};
  }

 private:
  pipeline::Context& of_;
};

}  // namespace pipex::stages
