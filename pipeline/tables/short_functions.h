#pragma once

#include "pipeline/profile/profile.h"

namespace pipex::pipeline {

// Numbers the frames of a profile by their functions' short names and modules. A clone or a cold
// part counts as its function.
class ShortFunctions {
 public:
  explicit ShortFunctions(const Profile& profile);

  u32 of(FrameId frame) const { return numbers_[frame]; }
  u32 size() const { return keys_.size(); }
  std::string_view name(u32 function) const { return names_[keys_[function].name]; }
  // The generated code of several processes is one module, as their binary would be.
  std::string_view module(u32 function) const { return names_[keys_[function].module]; }
  // It is the program's, and not a system library's or the kernel's.
  bool is_own(u32 function) const { return keys_.value(function).is_own; }
  // It belongs to an interpreter or a virtual machine, whose program has names of its own.
  bool is_of_managed_runtime(u32 function) const {
    return keys_.value(function).is_of_managed_runtime;
  }

 private:
  struct Key {
    StringId name, module;
  };

  struct Kind {
    bool is_own, is_of_managed_runtime;
  };

  StringPool names_;
  InternTable<Key, Kind> keys_;
  std::vector<u32> numbers_;
};

}  // namespace pipex::pipeline
