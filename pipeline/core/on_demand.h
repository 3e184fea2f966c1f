#pragma once

#include <memory>

namespace pipex::pipeline {

// Something that is loaded when it is first needed, and tried only once.
template <class T>
class OnDemand {
 public:
  using Pointer = std::shared_ptr<T>;

  bool was_tried() const { return was_tried_; }
  // Null unless it is loaded.
  const Pointer& get() const { return value_; }
  // If `load` returns null or throws, the thing is unavailable from then on.
  template <class Load>
  const Pointer& get_or_load(Load load) {
    if (was_tried_) return value_;
    was_tried_ = true;
    value_ = load();
    return value_;
  }

 private:
  Pointer value_;
  bool was_tried_ = false;
};

}  // namespace pipex::pipeline
