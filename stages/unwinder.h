#pragma once
#include "formats/dwarf/unwind_step.h"
#include "pipeline/recording/event_arena.h"
#include "pipeline/session.h"
#include "pipeline/stage.h"

namespace pipex::stages {
// Replaces the user registers and the stack dump of each sample with an ordinary callchain, joined
// to its kernel frames. Addresses are written as the kernel would write return addresses, so an
// interrupted frame's goes out plus one. Stacks that end early are counted, for one warning.
class Unwinder final : public pipeline::Stage {
 public:
  // With `is_required`, a recording of an architecture that cannot be unwound is an error.
  explicit Unwinder(pipeline::Session& session, bool is_required = false)
      : session_(session), is_required_(is_required), out_(session.budget) {}
  void on_batch(const pipeline::Batch& batch) override;
  void on_end() override;

 private:
  enum class Ending : u8 { whole, dump_too_short, file_missing, no_way_on };
  void unwind(const pipeline::Event& sample);
  Ending walk(formats::FrameState state, const formats::Abi& abi,
              const pipeline::AddressSpace& maps);

  pipeline::Session& session_;
  bool is_required_;
  pipeline::EventArena out_;
  std::vector<u64> chain_;
  Buffer record_;
  std::array<u64, 4> endings_{};
};
}  // namespace pipex::stages
