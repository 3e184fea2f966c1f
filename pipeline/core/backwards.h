#pragma once

namespace pipex::pipeline {

// For a loop from the last element to the first. clang 15 and older cannot compile libstdc++'s
// views, nor its algorithms that return a subrange.
template <class Range>
auto backwards(const Range& range) {
  struct Backwards {
    const Range& forwards;
    auto begin() const { return forwards.rbegin(); }
    auto end() const { return forwards.rend(); }
  };
  return Backwards{range};
}
template <class Range>
void backwards(const Range&&) = delete;

}  // namespace pipex::pipeline
