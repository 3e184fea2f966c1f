#pragma once
#include "pipeline/recording/reader.h"
#include "stages/chains/stage_parts.h"
#include "test/support/workspace.h"

namespace pipex::test {
// A fixture for running stages in this process.
class StageTest : public Workspace {
 public:
  // Notes what reaches it: each sample's time, '|' for a round, and the names of other kernel
  // records.
  class Trace final : public pipeline::Stage {
   public:
    pipeline::Contract contract() const override { return {.name = "the trace"}; }
    void on_batch(const pipeline::Batch& batch) override {
      for (const auto& event : batch.events) {
        if (formats::is_from_kernel(event.type))
          add(event.is_sample() ? std::to_string(event.time)
                                : std::string(formats::record_name(event.type)));
      }
    }
    void on_round() override { add("|"); }
    std::string text;

   private:
    void add(const std::string& word) { text += (text.empty() ? "" : " ") + word; }
  };

  StageTest() { sample_chain.add<stages::SampleDecoder>(recording); }

  void feed(const std::string& stream) {
    write("stream", stream);
    pipeline::read_recording(pipeline::Input::open("stream"), services, recording, chain.head());
  }
  std::string trace(const std::string& stream) {
    const Trace& end = chain.add<Trace>();
    feed(stream);
    return end.text;
  }

  // Calls a function with each batch that reaches it.
  class Probe final : public pipeline::SampleStage {
   public:
    using Visit = std::function<void(pipeline::SampleBatch&)>;

    explicit Probe(Visit visit, Runs runs = Runs::in_order)
        : visit_(std::move(visit)), runs_(runs) {}
    Contract contract() const override { return {"probe", runs_}; }
    void process(pipeline::SampleBatch& batch) override { visit_(batch); }

   private:
    Visit visit_;
    Runs runs_;
  };

  // Runs the stream through a process tracker, a batcher and `sample_chain`.
  void feed_samples(const std::string& stream) {
    chain.add<stages::ProcessTracker>(parts);
    chain.add<stages::SampleBatcher>(parts, stages::SampleBatcher::Options(), sample_chain);
    feed(stream);
  }

  std::string warnings;
  pipeline::MemoryBudget budget{32 * kMiB};
  pipeline::Messages messages{[this](const std::string& line) { warnings += line + '\n'; }};
  pipeline::WorkerPool workers{2};
  pipeline::Services services{budget, messages, workers};
  pipeline::Recording recording{budget};
  pipeline::SymbolOptions symbols;
  pipeline::Context context{services, recording, symbols};
  stages::StageParts parts{context};
  pipeline::SampleChain sample_chain{budget, workers};
  pipeline::Chain chain;
};
}  // namespace pipex::test
