// A program as it could be written against release 0.1, with the signatures that its commands do
// not use. It is built against the installed headers, by their old paths.
#include <iostream>

#include "pipeline/export/flame_graph.h"
#include "pipeline/export/formats.h"
#include "pipeline/io/reader.h"
#include "pipeline/io/target.h"
#include "pipeline/model/archive.h"
#include "pipeline/model/first_uses.h"
#include "pipeline/model/profile_builder.h"
#include "pipeline/report/frame_text.h"
#include "pipeline/report/report_printer.h"
#include "pipeline/report/sample_text.h"
#include "pipeline/report/script_fields.h"
#include "stages/first_sample_hook.h"
#include "stages/ordered_events.h"
#include "stages/process_tracker.h"
#include "stages/symbolizer.h"
#include "stages/unwinder.h"

namespace {
using namespace pipex;
using namespace pipex::pipeline;

class OwnHistogram final : public Stage {
 public:
  OwnHistogram(Session& session, Output& output)
      : builder(session, detail::kComm | detail::kStacks | detail::kNamesOnly, true),
        session_(session),
        uses_(session, [this](const Event&, const Map& map,
                              CpuMode) { first_uses += map.announced ? 0 : 1; }),
        frames_(session, output) {}

  void on_batch(const Batch& batch) override {
    for (const Sample& sample : batch.samples) {
      uses_.scan(*sample.event);
      if (++samples_ > 1) continue;
      const u32 fields = script_field::kSymbol | script_field::kDso;
      frames_.write_stack(sample.stack.first(1), fields & ~script_field::kDso);
      const auto tail = session_.recording.layout(*sample.event).tail(sample.event->bytes());
      remarks = session_.thread_of(*sample.event).comm + session_.trace_text(*sample.event) +
                closing_fields_text(session_, sample, tail, fields);
    }
    if (!batch.samples.empty()) builder.add(batch.samples);
    Stage::on_batch(batch);
  }

  ProfileBuilder builder;
  int first_uses = 0;
  std::string remarks;

 private:
  Session& session_;
  FirstUses uses_;
  FrameWriter frames_;
  u64 samples_ = 0;
};
}  // namespace

int main(int /*argc*/, char** argv) {
  MemoryBudget budget(256 * kMiB);
  Messages messages;
  Session session(budget, messages);
  Target target("-", budget);
  const Archive archive(session, "archive");
  Chain chain;
  OwnHistogram* own = nullptr;
  chain.add<stages::OrderedEvents>(session);
  chain.add<stages::ProcessTracker>(session);
  chain.add<stages::FirstSampleHook>([&] {
    session.symbol_options.symfs = argv[2];
    chain.add<stages::Unwinder>(session, true);
    chain.add<stages::Symbolizer>(session, stages::Symbolizer::Needs{});
    own = &chain.add<OwnHistogram>(session, target.output());
  });
  read_recording(Input::open(argv[1]), session, chain.head());
  session.release_caches();

  const Profile& profile = own->builder.profile();
  ReportOptions shape;
  shape.columns = shape.order = {find_column("sample"), find_column("sym")};
  shape.call_graph.frame_parts = frame_part::kFunction;
  print_report(session, profile, shape, target.output());
  EventChoice events("");
  events.choose(session, profile);
  const ExportFormat* format = export_format_of_path("a.json");
  format->write({session, profile, own->builder.timeline(), events, 1'700'000'000'000'000'000},
                target.output());
  CallTree tree;
  tree.add(profile, events, CallTree::kAfter, true);
  draw_flame_graph(tree, export_format_names(), false, target.output());
  target.commit();

  bool was_asked = false;
  budget.set_evictor([&was_asked](u64) { was_asked = true; });
  budget.make_room(kGiB);
  const DsoContents contents(budget);
  std::cout << own->first_uses << own->remarks << was_asked << budget.share(Owner::results)
            << (format->details & detail::kThread)
            << (find_column("dso")->frame_parts == frame_part::kModule)
            << (ScriptFields().of(session.recording.events()[0]) & script_field::kOfPlace)
            << (contents.symbols && *contents.symbols) << '\n';
}
