#include "stages/waker_namer.h"

#include <map>

#include "formats/text/runtime_names.h"
#include "formats/text/short_name.h"
#include "pipeline/io/files.h"
#include "pipeline/symbols/location.h"

namespace pipex::stages {

using pipeline::WakeUp;

namespace {
struct WakersFrame {
  std::string name;
  std::string_view path;
  bool has_name = true;
};

// Innermost first.
struct WakersStack {
  WakersStack(const pipeline::SampleBatch& batch, const pipeline::Sample& sample) {
    batch.for_each_frame(sample, [this](const pipeline::Frame& frame) {
      const pipeline::Location& location = *frame.location;
      if (formats::is_kernel(frame.mode)) return kernel.push_back(location.name().text);
      const std::string_view path = location.module().path->text;
      for (const pipeline::SourceFrame& source : location.sources()) {
        if (!source.function->empty()) user.push_back({std::string(source.function->text), path});
      }
      if (!location.name().empty()) {
        user.push_back({std::string(location.name().text), path});
      } else if (is_mapped(frame)) {
        user.push_back({'[' + std::string(pipeline::base_name_of(path)) + ']', path, false});
      }
    });
  }

  bool has_in_kernel(std::initializer_list<std::string_view> names) const {
    return std::ranges::find_first_of(kernel, names) != kernel.end();
  }

  std::vector<std::string_view> kernel;
  std::vector<WakersFrame> user;
};

// "[timer]" or "[interrupt]" if that caused the wake-up. Empty if the running task did.
std::string_view interruption_of(const WakersStack& stack, WakeUp context) {
  if (stack.has_in_kernel({"hrtimer_wakeup", "__hrtimer_run_queues", "hrtimer_interrupt",
                           "process_timeout", "call_timer_fn"}))
    return "[timer]";
  // A task runs the soft interrupts that it has raised, as when it sends to a local socket.
  const bool is_tasks_own = context == WakeUp::in_soft_interrupt &&
                            stack.has_in_kernel({"do_softirq", "__local_bh_enable_ip"});
  return context == WakeUp::in_task || is_tasks_own ? "" : "[interrupt]";
}

std::string_view text_for_no_waker(const pipeline::Sample& sample) {
  return sample.state == pipeline::ThreadState::running     ? "[running]"
         : sample.state == pipeline::ThreadState::preempted ? "[preempted]"
         : sample.is_unfinished                             ? pipeline::Waker::kNotWoken
                                                            : "[unknown]";
}
}  // namespace

pipeline::Waker WakerNamer::waker_of(const pipeline::SampleBatch& batch,
                                     const pipeline::Sample& sample) const {
  constexpr std::size_t kMostFrames = 128;
  const WakersStack stack(batch, sample);
  if (const auto name = interruption_of(stack, sample.wake_up); !name.empty())
    return {std::string(name)};
  const pipeline::SampledThread& thread = batch.thread_of(sample);
  // perf's name for a thread that no record has named.
  const bool is_recorded = thread.tid > 0 && !thread.comm.starts_with(':');
  const auto own = std::ranges::find_if(stack.user, [this](const WakersFrame& frame) {
    const std::string name = formats::short_name(frame.name);
    return frame.has_name && formats::is_own_code(name, frame.path) &&
           formats::managed_runtime_of(pipeline::base_name_of(frame.path)).empty() &&
           !formats::is_lock_function(name) && !options_.hidden.is_found_in(frame.name);
  });
  pipeline::Waker waker{own != stack.user.end()            ? own->name
                        : stack.has_in_kernel({"do_exit"}) ? "[exit]"
                        : is_recorded                      ? '[' + thread.comm + ']'
                        : stack.has_in_kernel({"kthread"}) ? "[kernel thread]"
                                                           : "[another process]"};
  if (!options_.keeps_stacks || !is_recorded) return waker;
  waker.comm = thread.comm;
  for (std::size_t at = std::min(stack.user.size(), kMostFrames); at-- > 0;)
    waker.stack.push_back(stack.user[at].name);
  return waker;
}

void WakerNamer::process(pipeline::SampleBatch& batch) {
  std::map<std::tuple<u32, u32, WakeUp>, u32> of_stacks;  // By thread, stack and context.
  std::map<std::string_view, u32> of_texts;
  const auto next_number = [&batch] { return static_cast<u32>(batch.wakers.size()); };
  u32 last = 0;
  batch.wakers.assign(1, last_waker_);
  for (const pipeline::Sample& sample : batch.samples) {
    if (const WakeUp context = sample.wake_up; context != WakeUp::none) {
      last = of_stacks.try_emplace({sample.thread, sample.stack, context}, next_number())
                 .first->second;
      if (last == next_number()) batch.wakers.push_back(waker_of(batch, sample).encode());
    } else if (sample.has_waker) {
      batch.waker_numbers.push_back(last);
    } else {
      const std::string_view text = text_for_no_waker(sample);
      batch.waker_numbers.push_back(of_texts.try_emplace(text, next_number()).first->second);
      if (batch.waker_numbers.back() == next_number()) batch.wakers.emplace_back(text);
    }
  }
  last_waker_ = batch.wakers[last];
  std::erase_if(batch.samples,
                [](const pipeline::Sample& sample) { return sample.wake_up != WakeUp::none; });
}

}  // namespace pipex::stages
