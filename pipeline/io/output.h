#pragma once
#include <array>

#include "pipeline/core/memory_budget.h"
#include "pipeline/io/descriptor.h"

namespace pipex::pipeline {
// Buffers output and writes it on another thread. A failed write is thrown by a later call, so
// nothing is known to be written until `drain` returns.
class Output {
 public:
  static constexpr std::size_t kBufferSize = 256 * kKiB;
  // Runs on the writing thread, and turns a full buffer into the bytes to write.
  using Filter = std::function<Bytes(Bytes)>;

  Output(int fd, const std::string& name, MemoryBudget& budget);

  // Room for `size` bytes, at most kBufferSize, in one buffer. `commit` takes the end of the used
  // part.
  char* reserve(std::size_t size) {
    if (size > static_cast<std::size_t>(end_ - at_)) flush();
    return at_;
  }
  void commit(char* end) { at_ = end; }

  // Up to kBufferSize bytes stay together in one buffer.
  void write(std::string_view text) {
    if (text.size() > static_cast<std::size_t>(end_ - at_)) [[unlikely]]
      return write_after_flush(text);
    at_ = std::copy(text.begin(), text.end(), at_);
  }
  void write(Bytes bytes) { write(formats::as_text(bytes)); }
  // Writes a range of a regular file.
  void copy_from(int fd, u64 offset, u64 size);

  // Starts writing what is buffered.
  void flush();
  // Waits until everything is written, and returns how many bytes that makes.
  u64 drain();
  // Applies to what is written from now on. An empty filter ends filtering.
  void set_filter(Filter filter);
  // For a regular file: drops what was written past `size`, and goes on from there.
  void rewind_to(u64 size);
  // After a write has failed: drops what is buffered, and returns the sizes that the output had
  // after its last few whole buffers, the latest last.
  std::vector<u64> recover();
  bool is_terminal();

 private:
  struct Slot {
    std::string bytes;
    std::future<void> written;
  };
  void write_after_flush(std::string_view text);
  void write_out(Bytes bytes);
  void start_slot();

  Descriptor target_;
  Filter filter_;
  std::array<Slot, 4> slots_;
  std::size_t current_ = 0;
  char *at_ = nullptr, *end_ = nullptr;
  u64 written_ = 0;
  std::vector<u64> recent_sizes_;
  bool failed_ = false;  // Later buffers must not be written past a gap.
  Charge charge_;
  std::unique_ptr<Worker> worker_;  // Last, so that it stops before the buffers go.
};
}  // namespace pipex::pipeline
