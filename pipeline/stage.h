#pragma once

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "pipeline/core/window_clock.h"
#include "pipeline/event.h"

namespace pipex::pipeline {

// What a stage needs of the stages before it, and what it does for those after it.
struct Contract {
  enum class Tracking : u8 {
    any,
    needed,  // The stage needs the threads and maps as they were at the time of each batch.
    provided,
    invalidated,  // The stage delays events, so the tracked threads and maps are ahead of them.
  };

  std::string_view name;
  Tracking tracking = Tracking::any;
};

// What is about to change.
struct Change {
  enum class Kind : u8 {
    tasks,   // The threads or maps of the process `pid`, or the kernel's maps.
    files,   // Which file a DSO is taken to be.
    header,  // What the recording says about itself.
  };

  Kind kind;
  i32 pid = -1;
};

// One step of a chain that processes records. By default each hook forwards the call to the next
// stage. An override calls the base method to forward what it keeps. A batch is never empty.
class Stage {
 public:
  Stage() = default;
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  virtual ~Stage() = default;

  virtual Contract contract() const { return {.name = "a stage"}; }

  virtual void on_batch(const Batch& batch) {
    if (next_ != nullptr && !batch.events.empty()) next_->on_batch(batch);
  }
  // A stage after the process tracker must now process any buffered samples that the change
  // affects.
  virtual void before_change(Change change) {
    if (next_ != nullptr) next_->before_change(change);
  }
  // Ends a round, as PERF_RECORD_FINISHED_ROUND does: no record after the next call is older than
  // any record before this call.
  virtual void on_round() {
    if (next_ != nullptr) next_->on_round();
  }
  // The input has nothing more for now, so buffered output should go out.
  virtual void on_pause() {
    if (next_ != nullptr) next_->on_pause();
  }
  // Called a few times a second while a live input is idle, with the time since its last data.
  virtual void on_silence(u64 nanoseconds) {
    if (next_ != nullptr) next_->on_silence(nanoseconds);
  }
  // All that belongs to the window must be handed on first.
  virtual void on_window_end(const Window& window) {
    if (next_ != nullptr) next_->on_window_end(window);
  }
  // Also called if the input is corrupt, so that everything before the corruption is written.
  virtual void on_end() {
    if (next_ != nullptr) next_->on_end();
  }

 private:
  friend class Chain;
  Stage* next_ = nullptr;
};

// Owns stages and links them in the order in which they are added.
class Chain {
 public:
  // Throws std::logic_error if the stage cannot work in this place.
  template <class Kind, class... Arguments>
  Kind& add(Arguments&&... arguments) {
    auto stage = std::make_unique<Kind>(std::forward<Arguments>(arguments)...);
    Kind& added = *stage;
    append(std::move(stage));
    return added;
  }

  Stage& head() { return head_; }
  std::vector<std::string_view> names() const;

 private:
  void append(std::unique_ptr<Stage> stage);

  Stage head_;
  std::vector<std::unique_ptr<Stage>> stages_;
  bool is_tracked_ = false;
};

}  // namespace pipex::pipeline
