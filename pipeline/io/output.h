#pragma once
#include <array>

#include "pipeline/core/memory_budget.h"
#include "pipeline/io/descriptor.h"
#include "pipeline/io/text_sink.h"

namespace pipex::pipeline {
// Buffers output and writes it on another thread. A failed write is thrown by a later call, so
// nothing is known to be written until `drain` returns.
class Output final : public TextSink {
 public:
  static constexpr std::size_t kBufferSize = kMostReserved;
  // Runs on the writing thread, and turns a full buffer into the bytes to write.
  using Filter = std::function<Bytes(Bytes)>;

  Output(int fd, const std::string& name, MemoryBudget& budget);

  // Writes a long text on this thread, which spares copying it.
  void write_unbuffered(std::string_view text);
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
  // After a failed write: drops what is buffered, and returns the size of the output after each of
  // the last few successful writes, oldest first.
  std::vector<u64> recover();
  bool is_terminal();

 private:
  struct Slot {
    std::string bytes;
    std::future<void> written;
  };
  void make_room(std::size_t /*size*/) override { flush(); }
  void write_out(Bytes bytes);
  void start_slot();

  Descriptor target_;
  Filter filter_;
  std::array<Slot, 4> slots_;
  std::size_t current_ = 0;
  u64 written_ = 0;
  std::vector<u64> recent_sizes_;
  bool failed_ = false;  // Later buffers must not be written past a gap.
  Charge charge_;
  std::unique_ptr<Worker> worker_;  // Last, so that it stops before the buffers go.
};
}  // namespace pipex::pipeline
