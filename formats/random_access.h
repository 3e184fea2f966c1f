#pragma once
#include <utility>

#include "formats/bytes.h"

namespace pipex::formats {
// Bytes that can be read at any offset: a file, or an image in memory.
class RandomAccess {
 public:
  RandomAccess() = default;
  RandomAccess(const RandomAccess&) = delete;
  RandomAccess& operator=(const RandomAccess&) = delete;
  virtual ~RandomAccess() = default;

  virtual u64 size() const = 0;
  // A descriptor that is good until another file is used, or -1 for an image.
  virtual int descriptor() { return -1; }
  // The contents, if they are in memory.
  virtual MutableBytes image() { return {}; }

  bool holds(u64 offset, u64 length) const { return offset <= size() && length <= size() - offset; }
  // These throw UnusableFile unless the whole range is there.
  void check_range(u64 offset, u64 length) const;
  void read(u64 offset, MutableBytes target);
  Buffer read(u64 offset, u64 length);

 private:
  virtual void read_in_range(u64 offset, MutableBytes target) = 0;
};

class MemoryImage final : public RandomAccess {
 public:
  explicit MemoryImage(Buffer contents) : contents_(std::move(contents)) {}
  u64 size() const override { return contents_.size(); }
  MutableBytes image() override { return contents_; }

 private:
  void read_in_range(u64 offset, MutableBytes target) override;

  Buffer contents_;
};
}  // namespace pipex::formats
