// Links the installed library and adds a stage of its own: prints the depth of the deepest stack.
#include <algorithm>
#include <iostream>

#include "pipeline/io/reader.h"
#include "stages/ordered_events.h"
#include "stages/process_tracker.h"
#include "stages/symbolizer.h"
#include "stages/unwinder.h"

namespace {
using namespace pipex;

class LongestStack final : public pipeline::Stage {
 public:
  void on_batch(const pipeline::Batch& batch) override {
    for (const auto& sample : batch.samples) longest_ = std::max(longest_, sample.stack.size());
    Stage::on_batch(batch);
  }
  void on_end() override {
    std::cout << longest_ << " frames\n";
    Stage::on_end();
  }

 private:
  std::size_t longest_ = 0;
};
}  // namespace

int main(int argc, char** argv) try {
  pipeline::MemoryBudget budget(256 * kMiB);
  pipeline::Messages messages;
  pipeline::Session session(budget, messages);
  pipeline::Chain chain;
  chain.add<stages::OrderedEvents>(session);
  chain.add<stages::ProcessTracker>(session);
  chain.add<stages::Unwinder>(session);
  chain.add<stages::Symbolizer>(session, stages::Symbolizer::Needs{});
  chain.add<LongestStack>();
  pipeline::read_recording(pipeline::Input::open(argc > 1 ? argv[1] : "-"), session, chain.head());
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
