#include "pipeline/views/script/event_files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "formats/errors.h"
#include "formats/text/escape.h"
#include "pipeline/io/files.h"

namespace pipex::pipeline {
namespace {
constexpr std::size_t kMostPendingBytes = 2 * Output::kBufferSize;
}  // namespace

EventFiles::EventFiles(std::string prefix, const Recording& recording, MemoryBudget& budget)
    : prefix_(std::move(prefix)),
      recording_(recording),
      charge_(budget, Owner::output, 3 * kMostPendingBytes),
      output_(STDOUT_FILENO, "standard output", budget) {
  // The filter takes every byte, so the descriptor gets none.
  output_.set_filter([this](Bytes bytes) {
    current_->pending += formats::as_text(bytes);
    pending_bytes_ += bytes.size();
    if (pending_bytes_ > kMostPendingBytes) write_pending();
    return Bytes();
  });
}

EventFiles::File& EventFiles::file_of(u16 attr) {
  if (attr >= by_event_.size()) by_event_.resize(attr + 1U);
  if (by_event_[attr] == nullptr) {
    std::string name = formats::printable(recording_.event_name(attr));
    std::ranges::replace(name, '/', '_');  // As in cpu/cycles/, which names no folder.
    const std::string path = fmt::format("{}.{}.dump", prefix_, name);
    by_event_[attr] = &files_.try_emplace(path, File{path}).first->second;
    charge_.add(192 + 2 * path.size());
  }
  return *by_event_[attr];
}

void EventFiles::begin_sample(u16 attr) {
  if (attr >= by_event_.size() || by_event_[attr] != current_ || current_ == nullptr) {
    output_.drain();
    current_ = &file_of(attr);
  }
  ++current_->samples;
}

void EventFiles::write_pending() {
  for (auto& [path, file] : files_) {
    if (file.exists && file.pending.empty()) continue;
    // The recording chose the name, so it must not lead through a link or wait on a FIFO.
    const UniqueFd opened(::open(
        path.c_str(),
        O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | (file.exists ? 0 : O_TRUNC),
        0666));
    if (!opened) formats::throw_errno("cannot write to " + path);
    file.exists = true;
    std::string text;
    text.swap(file.pending);
    try {
      write_at(opened.get(), file.size, formats::as_bytes(text));
    } catch (const std::system_error& error) {
      throw std::system_error(error.code(), "cannot write to " + path);
    }
    file.size += text.size();
  }
  pending_bytes_ = 0;
}

void EventFiles::flush() {
  output_.drain();
  write_pending();
}

std::string EventFiles::finish() {
  output_.drain();
  for (std::size_t attr = 0; attr < recording_.events().size(); ++attr)
    file_of(static_cast<u16>(attr));
  write_pending();
  std::string lines;
  std::set<const File*> listed;
  for (const File* file : by_event_) {
    if (listed.insert(file).second)
      lines += fmt::format("[ perf script: Wrote {:.3f} MB {} ({} samples) ]\n",
                           static_cast<double>(file->size) / kMiB, formats::printable(file->path),
                           file->samples);
  }
  return lines;
}
}  // namespace pipex::pipeline
