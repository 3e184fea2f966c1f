#pragma once

#include <array>
#include <utility>
#include <vector>

#include "formats/bytes.h"

namespace pipex::pipeline {

// Whether a function's figures count its callees.
enum Scope : u8 { kSelf, kWithCallees };
inline constexpr std::array<Scope, 2> kScopes{kSelf, kWithCallees};

// Tells which functions a stack has already shown, so that recursion counts once.
class SeenInStack {
 public:
  void next_stack() { ++stack_; }
  bool is_first(u32 function) {
    if (function >= stacks_.size()) [[unlikely]]
      stacks_.resize(function + 1);
    return std::exchange(stacks_[function], stack_) != stack_;
  }

 private:
  std::vector<u64> stacks_;
  u64 stack_ = 0;
};

// Sums the self and the total weight of functions over stacks. The caller numbers them, and so
// decides what a function is: a name, a row of a report, a source line or a call.
template <class Weight>
class FunctionTotals {
 public:
  struct Totals {
    const Weight& in(Scope scope) const { return scope == kSelf ? self : total; }

    Weight self{}, total{};
  };

  void begin_stack(const Weight& weight) {
    weight_ = weight;
    seen_.next_stack();
  }
  // Returns false if the stack has had the function before, which then does not count again.
  bool add(u32 function) {
    if (!seen_.is_first(function)) return false;
    at(function).total += weight_;
    return true;
  }
  // For the function in which the samples fell.
  void add_leaf(u32 function) {
    add(function);
    at(function).self += weight_;
  }
  template <class Functions>
  void add_stack(const Functions& root_first, const Weight& weight) {
    begin_stack(weight);
    for (const u32 function : root_first) add(function);
    if (!root_first.empty()) add_leaf(root_first.back());
  }

  Totals operator[](u32 function) const {
    return function < totals_.size() ? totals_[function] : Totals();
  }
  Totals& at(u32 function) {
    if (function >= totals_.size()) [[unlikely]]
      totals_.resize(function + 1);
    return totals_[function];
  }
  // One more than the highest number that has been added.
  u32 size() const { return static_cast<u32>(totals_.size()); }
  void clear() { totals_.clear(); }

 private:
  std::vector<Totals> totals_;
  SeenInStack seen_;
  Weight weight_{};
};

}  // namespace pipex::pipeline
