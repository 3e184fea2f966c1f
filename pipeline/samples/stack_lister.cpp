#include "pipeline/samples/stack_lister.h"

#include "pipeline/core/append.h"
#include "pipeline/core/hash.h"

namespace pipex::pipeline {
namespace {

constexpr std::array<u64, 1> kStrayCaller{0};

// Code without frame pointers gives most samples one caller, which is a different bogus address
// each time.
bool is_one_stray_caller(formats::Words callers, const SampledThread& thread) {
  if (callers.size() != 1 || thread.jit || thread.is_in_guest) return false;
  const u64 address = callers[0];
  return address < formats::context::kLowest && address != formats::kTruncatedStack &&
         (!thread.maps.may_hold(address - 1) || thread.maps.find(address - 1) == nullptr);
}

}  // namespace

void StackLister::list(SampleBatch& batch) {
  constexpr std::size_t kLookAhead = 8;     // About as long as a cache miss takes.
  constexpr std::size_t kManySamples = 64;  // A batch of stack dumps has a hundred or so.
  batch_ = &batch;
  batch.forget_stacks();
  batch.callers.emplace_back();
  callers_keys_.assign(1, {});
  tops_.assign(1, 0);
  // Clearing the tables pulls them into the CPU cache. For a large batch, that is much faster than
  // a cache miss on each slot.
  if (batch.samples.size() >= kManySamples) {
    recent_callers_ = {};
    recent_stacks_ = {};
    recent_frames_ = {};
  }
  // The first frame and the first stack are for what is not wanted.
  add_frame(0, CpuMode::unknown, 0);
  batch.stacks.emplace_back();
  stack_keys_.assign(1, {});
  for (std::size_t at = 0; at < batch.samples.size(); ++at) {
    if (wanted_.stack && at + kLookAhead < batch.samples.size())
      formats::prefetch_all(batch.samples[at + kLookAhead].chain().bytes());
    Sample& sample = batch.samples[at];
    sample.stack = sample.is_selected || wanted_.of_unselected ? stack_of(sample) : 0;
  }
}

[[gnu::always_inline]] inline u32 StackLister::stack_of(const Sample& sample) {
  const SampledThread& thread = batch_->thread_of(sample);
  const CpuMode mode = sample.mode();
  // What an address in a jitdump means changes with time.
  const bool may_share = !thread.has_jitdump;
  formats::Words chain =
      wanted_.stack && wanted_.most_frames > 0 ? sample.chain() : formats::Words();
  const bool starts_at_address =
      chain.size() >= 2 && chain[1] == sample.address &&
      sample.address < formats::context::kLowest &&
      ((chain[0] == formats::context::kUser && mode == CpuMode::user) ||
       (chain[0] == formats::context::kKernel && mode == CpuMode::kernel));
  if (starts_at_address) chain = {chain.bytes().data() + 16, chain.size() - 2};
  if (!wanted_.unmapped_addresses && starts_at_address && mode == CpuMode::user &&
      is_one_stray_caller(chain, thread))
    chain = formats::Words(kStrayCaller);
  const u32 callers =
      chain.empty() ? 0
                    : callers_of({chain, thread.space, starts_at_address ? mode : CpuMode::user,
                                  !starts_at_address},
                                 may_share);

  const StackKey key{sample.address, callers,
                     thread.space << 4 | static_cast<u32>(mode) << 1 | (starts_at_address ? 1 : 0)};
  u16& recent = recent_stacks_[hash_step(sample.address * kHashMultiplier,
                                         u64{callers} << 32 | key.context) >>
                               (64 - kHashBits)];
  if (may_share && !wanted_.branches && !wanted_.data && recent != 0 &&
      recent < stack_keys_.size() && stack_keys_[recent] == key)
    return recent;
  const u32 added = add_stack(sample, key, starts_at_address, may_share);
  recent = static_cast<u16>(added);
  return added;
}

[[gnu::always_inline]] inline u32 StackLister::callers_of(const CallersKey& key, bool may_share) {
  const auto is_key = [&key](const CallersKey& known) {
    return known.space == key.space && known.mode == key.mode && known.has_top == key.has_top &&
           formats::as_text(known.words.bytes()) == formats::as_text(key.words.bytes());
  };
  u16& recent = recent_callers_[hash_of_words(key.words, key.space) >> (64 - kHashBits)];
  if (may_share && recent != 0 && recent < callers_keys_.size() && is_key(callers_keys_[recent]))
    return recent;
  const u32 added = add_callers(key, may_share);
  recent = static_cast<u16>(added);
  return added;
}

[[gnu::always_inline]] inline u32 StackLister::add_callers(const CallersKey& key, bool may_share) {
  std::vector<u32>& frames = batch_->caller_frames;
  auto first = static_cast<u32>(frames.size());
  std::size_t depth = key.has_top ? 0 : 1;
  formats::for_each_frame(
      key.words, key.mode,
      [&](u64 address, CpuMode mode, bool is_return) {
        if (depth++ < wanted_.most_frames)
          append_to(frames) = frame_of(address, mode, key.space, is_return, may_share);
      },
      !key.has_top);
  const auto end = static_cast<u32>(frames.size());
  tops_.push_back(key.has_top && first < end ? frames[first++] : 0);
  append_to(callers_keys_) = key;
  append_to(batch_->callers) = {first, end - first};
  return static_cast<u32>(callers_keys_.size() - 1);
}

[[gnu::always_inline]] inline u32 StackLister::add_stack(const Sample& sample, StackKey key,
                                                         bool starts_at_address, bool may_share) {
  SampleStack stack{.callers = key.callers};
  const SampledThread& thread = batch_->thread_of(sample);
  if (wanted_.leaf || starts_at_address)
    stack.leaf = frame_of(sample.address, sample.mode(), thread.space, false, may_share);
  stack.top = starts_at_address ? stack.leaf : tops_[key.callers];
  if (wanted_.data && sample.record != nullptr) {
    const formats::SampleLayout& layout = recording_.events()[sample.record_event].layout;
    if (layout.has(formats::field::kAddr))
      stack.data = add_frame_of_either_mode(layout.address(sample.record), thread);
  }
  if (wanted_.branches) {
    const formats::Branches branches = tail_of(recording_, sample).branches;
    stack.branches = {static_cast<u32>(batch_->frames.size()),
                      static_cast<u32>(2 * branches.size())};
    for (std::size_t i = 0; i < branches.size(); ++i) {
      for (const u64 address : {branches[i].from, branches[i].to})
        add_frame_of_either_mode(address, thread);
    }
  }
  append_to(stack_keys_) = key;
  append_to(batch_->stacks) = stack;
  return static_cast<u32>(stack_keys_.size() - 1);
}

[[gnu::always_inline]] inline u32 StackLister::frame_of(u64 address, CpuMode mode, u32 space,
                                                        bool is_return, bool may_share) {
  u16& recent = recent_frames_[(address + space) * kHashMultiplier >> (64 - kHashBits)];
  if (may_share && recent != 0 && recent < batch_->frames.size()) {
    const Frame& known = batch_->frames[recent];
    if (known.address == address && known.mode == mode && known.is_return == is_return &&
        batch_->frame_threads[recent] == space)
      return recent;
  }
  const u32 added = add_frame(address, mode, space, is_return);
  recent = static_cast<u16>(added);
  return added;
}

inline u32 StackLister::add_frame(u64 address, CpuMode mode, u32 space, bool is_return) {
  append_to(batch_->frames) = {.address = address, .mode = mode, .is_return = is_return};
  append_to(batch_->frame_threads) = space;
  return static_cast<u32>(batch_->frames.size() - 1);
}

u32 StackLister::add_frame_of_either_mode(u64 address, const SampledThread& thread) {
  const bool is_in_kernel = is_kernel_address(
      address, thread.maps, thread.is_in_guest ? *thread.guest_kernel : *thread.host_kernel);
  const CpuMode kernel = thread.is_in_guest ? CpuMode::guest_kernel : CpuMode::kernel;
  const CpuMode user = thread.is_in_guest ? CpuMode::guest_user : CpuMode::user;
  return add_frame(address, is_in_kernel ? kernel : user, thread.space);
}

}  // namespace pipex::pipeline
