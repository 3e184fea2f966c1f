#pragma once

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "pipeline/core/window_clock.h"
#include "pipeline/event.h"

namespace pipex::pipeline {

// How much is known of the batches at one place in a chain.
enum class Flow : u8 {
  records,   // They are as they were read.
  tracked,   // The machines are as they were at the time of each batch.
  resolved,  // And batches have their `samples`.
};

// What a stage needs of the flow, and what it makes of it.
struct Contract {
  std::string_view name;
  Flow needs = Flow::records;
  Flow gives_at_least = Flow::records, gives_at_most = Flow::resolved;
};

// What the process tracker is about to change.
enum class Change : u8 {
  tasks,  // Threads or maps.
  files,  // Which file a DSO is taken to be.
};

// One step of a chain. Each hook hands on what it heard unless it is overridden, and an override
// calls the base to hand on what it keeps. A batch is never empty.
class Stage {
 public:
  Stage() = default;
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  virtual ~Stage() = default;

  // A stage that does not say is trusted to give whatever the next one needs.
  virtual Contract contract() const {
    return {.name = "a stage", .gives_at_least = Flow::resolved};
  }

  virtual void on_batch(const Batch& batch) {
    if (next_ != nullptr && !batch.events.empty()) next_->on_batch(batch);
  }
  // Samples that are held after the tracker must be dealt with now, if the change bears on them.
  virtual void before_change(Change change) {
    if (next_ != nullptr) next_->before_change(change);
  }
  // Nothing that follows the next round is older than what came before this one.
  virtual void on_round() {
    if (next_ != nullptr) next_->on_round();
  }
  // The input has nothing more for now, so buffered output should go out.
  virtual void on_pause() {
    if (next_ != nullptr) next_->on_pause();
  }
  // Comes a few times a second while a live input gives nothing, with the time since it last did.
  virtual void on_silence(u64 nanoseconds) {
    if (next_ != nullptr) next_->on_silence(nanoseconds);
  }
  // All that belongs to the window must be handed on first.
  virtual void on_window_end(const Window& window) {
    if (next_ != nullptr) next_->on_window_end(window);
  }
  // Also follows damage, so that all before it is written.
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

 private:
  void append(std::unique_ptr<Stage> stage);

  Stage head_;
  std::vector<std::unique_ptr<Stage>> stages_;
  Flow flow_ = Flow::records;
  std::string_view lowered_by_;  // The last stage that took something from the flow.
};

}  // namespace pipex::pipeline
