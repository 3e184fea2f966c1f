#pragma once

#include "formats/text/pattern.h"
#include "pipeline/profile/function_totals.h"
#include "pipeline/profile/profile.h"

namespace pipex::pipeline {

// For each event, the weights of the functions that match a pattern, and of their calls from and to
// others. In a recursive stack, each call counts once.
class CallPairs {
 public:
  enum class Kind : u32 { function, caller, callee };  // NOLINT(*-enum-size): keys have no padding.
  struct Key {
    u32 event;
    StringId function;
    Kind kind;
    StringId other = 0;
  };

  CallPairs(const Profile& profile, const formats::Pattern& pattern);

  // By event and weight, each function before its callers and callees.
  std::vector<Key> sorted() const;
  FunctionTotals<Weight>::Totals weights_of(const Key& key) const;
  std::string_view name(StringId function) const { return names_[function]; }

 private:
  StringPool names_;
  InternTable<Key> keys_;
  FunctionTotals<Weight> totals_;
};

}  // namespace pipex::pipeline
