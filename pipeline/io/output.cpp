#include "pipeline/io/output.h"

#include <unistd.h>

#include "formats/errors.h"
#include "pipeline/io/files.h"

namespace pipex::pipeline {
Output::Output(int fd, const std::string& name, MemoryBudget& budget)
    : target_(fd, name), charge_(budget, Owner::output) {
  target_.enlarge_pipe();
  start_slot();
}

void Output::start_slot() {
  auto& slot = slots_[current_];
  if (slot.bytes.empty()) {
    slot.bytes.resize(kBufferSize);
    charge_.add(kBufferSize);
  }
  at_ = slot.bytes.data();
  end_ = at_ + kBufferSize;
  if (slot.written.valid()) slot.written.get();
}

void Output::write_unbuffered(std::string_view text) {
  if (text.size() < kBufferSize / 8) return write(text);
  drain();
  write_out(formats::as_bytes(text));
}

void Output::write_out(Bytes bytes) {
  if (failed_) return;
  failed_ = true;  // Until the write has worked.
  if (filter_) bytes = filter_(bytes);
  target_.write_all(bytes);
  written_ += bytes.size();
  constexpr std::size_t kMostSizes = 64;
  if (recent_sizes_.size() == kMostSizes) recent_sizes_.erase(recent_sizes_.begin());
  recent_sizes_.push_back(written_);
  failed_ = false;
}

void Output::copy_from(int fd, u64 offset, u64 size) {
  for (const u64 end = offset + size; offset < end; offset += kBufferSize) {
    const std::size_t count = std::min<u64>(end - offset, kBufferSize);
    char* at = reserve(count);
    commit(at + read_at(fd, offset, std::as_writable_bytes(std::span(at, count))));
  }
}

void Output::flush() {
  auto& slot = slots_[current_];
  const Bytes bytes = formats::as_bytes({slot.bytes.data(), at_});
  if (bytes.empty()) return;
  if (!worker_) worker_ = std::make_unique<Worker>();
  slot.written = worker_->post([this, bytes] { write_out(bytes); });
  current_ = (current_ + 1) % slots_.size();
  start_slot();
}

u64 Output::drain() {
  for (auto& slot : slots_) {
    if (slot.written.valid()) slot.written.get();
  }
  char* const start = slots_[current_].bytes.data();
  const Bytes rest = formats::as_bytes({start, at_});
  at_ = start;
  if (!rest.empty()) write_out(rest);
  return written_;
}

void Output::set_filter(Filter filter) {
  drain();
  filter_ = std::move(filter);
}

void Output::rewind_to(u64 size) {
  drain();
  const auto offset = static_cast<off_t>(size);
  if (::ftruncate(target_.get(), offset) != 0 || ::lseek(target_.get(), offset, SEEK_SET) < 0)
    formats::throw_errno("cannot shorten the output");
  written_ = size;
}

std::vector<u64> Output::recover() {
  for (auto& slot : slots_) {
    if (slot.written.valid()) std::exchange(slot.written, {}).wait();
  }
  start_slot();
  filter_ = {};
  failed_ = false;
  return recent_sizes_;
}

bool Output::is_terminal() { return ::isatty(target_.get()) != 0; }
}  // namespace pipex::pipeline
