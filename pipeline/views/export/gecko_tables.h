#pragma once

#include <functional>

#include "pipeline/profile/profile.h"

namespace pipex::pipeline {

// The stacks, frames and names that one thread of a Gecko profile refers to, for one thread at a
// time. Its rows may follow those that earlier parts of the profile gave the thread.
class GeckoTables {
 public:
  enum Table : u8 { kStacks, kFrames, kNames };
  static constexpr std::array kTables{kStacks, kFrames, kNames};
  struct Sizes {
    u32 stacks = 0, frames = 0;
  };

  explicit GeckoTables(const Profile& profile)
      : profile_(profile), stacks_(profile.stacks.size()), frames_(profile.frames.size()) {}

  void begin(Sizes before);
  u32 row_of(StackId stack);
  u32 row_count(Table table) const;
  // Once all stacks have rows, any threads may write some at once. Each row but a table's first
  // follows a comma.
  void write(Table table, u32 first, u32 end,
             const std::function<void(std::string_view)>& sink) const;
  Sizes sizes() const;

 private:
  // Numbers some of a profile's stacks or frames from zero.
  class LocalNumbers {
   public:
    explicit LocalNumbers(u32 size) : numbers_(size) {}

    bool has(u32 id) const { return numbers_[id] != 0; }
    u32 of(u32 id) const { return numbers_[id] - 1; }
    void add(u32 id) {
      if (has(id)) return;
      ids_.push_back(id);
      numbers_[id] = static_cast<u32>(ids_.size());
    }
    const std::vector<u32>& ids() const { return ids_; }
    void clear() {
      for (const u32 id : ids_) numbers_[id] = 0;
      ids_.clear();
    }

   private:
    std::vector<u32> numbers_;  // Plus one.
    std::vector<u32> ids_;
  };

  void append_row(Table table, u32 row, std::string& text) const;

  const Profile& profile_;
  Sizes before_;
  LocalNumbers stacks_, frames_;
  std::vector<StackId> path_;
};

}  // namespace pipex::pipeline
