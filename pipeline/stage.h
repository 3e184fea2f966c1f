#pragma once
#include <memory>
#include <vector>

#include "pipeline/event.h"

namespace pipex::pipeline {
// One step of a chain. Each hook hands on what it heard unless it is overridden, and an override
// calls the base to hand on what it keeps. A batch is never empty.
class Stage {
 public:
  Stage() = default;
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  virtual ~Stage() = default;

  virtual void on_batch(const Batch& batch) {
    if (next_ != nullptr && !batch.events.empty()) next_->on_batch(batch);
  }
  // Nothing that follows the next round is older than what came before this one.
  virtual void on_round() {
    if (next_ != nullptr) next_->on_round();
  }
  // The input has nothing more for now, so buffered output should go out.
  virtual void on_pause() {
    if (next_ != nullptr) next_->on_pause();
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
  template <class Kind, class... Arguments>
  Kind& add(Arguments&&... arguments) {
    auto stage = std::make_unique<Kind>(std::forward<Arguments>(arguments)...);
    Kind& added = *stage;
    (stages_.empty() ? head_ : *stages_.back()).next_ = &added;
    stages_.push_back(std::move(stage));
    return added;
  }

  Stage& head() { return head_; }

 private:
  Stage head_;
  std::vector<std::unique_ptr<Stage>> stages_;
};
}  // namespace pipex::pipeline
