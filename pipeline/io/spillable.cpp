#include "pipeline/io/spillable.h"

#include <fcntl.h>

#include <fmt/core.h>
#include <system_error>

namespace pipex::pipeline {
std::optional<u64> ScratchFile::reserve(u64 size) {
  const std::lock_guard lock(mutex_);
  if (!problem_.empty()) return std::nullopt;
  try {
    if (!file_) file_ = open_temporary_file();
  } catch (const std::system_error& error) {
    problem_ = error.code().message();
    return std::nullopt;
  }
  size_ += size;
  return size_ - size;
}

bool ScratchFile::write(u64 offset, Bytes bytes) {
  try {
    write_at(file_.get(), offset, bytes);
    return true;
  } catch (const std::system_error& error) {
    const std::lock_guard lock(mutex_);
    problem_ = error.code().message();
    return false;
  }
}

std::optional<u64> ScratchFile::append(Bytes bytes) {
  const auto offset = reserve(bytes.size());
  return offset && write(*offset, bytes) ? offset : std::nullopt;
}

std::string ScratchFile::problem() const {
  const std::lock_guard lock(mutex_);
  return problem_;
}

void NoRoomOnDisk::refuse(const std::string& what, u64 bytes, const MemoryBudget& budget) const {
  throw std::runtime_error(
      fmt::format("{} fit neither in the --memory-limit of {} MiB nor in a temporary file ({}); "
                  "set TMPDIR to a directory with room, or use --memory-limit {}M",
                  what, budget.limit() / kMiB, this->what(),
                  budget.limit_for(quotas::kUnspilledTables, bytes) / kMiB));
}

void Storage::keep_to_budget(u64 bytes, const std::function<bool()>& spill) const {
  if (budget.make_room(std::min(2 * bytes, budget.quota(quotas::kGrowingTable))) || spill()) return;
  if (bytes > budget.quota(quotas::kSmallTables)) throw NoRoomOnDisk(scratch.problem());
}

void ScratchFile::read(u64 offset, MutableBytes target) const {
  if (read_at(file_.get(), offset, target) != target.size())
    throw std::runtime_error("a temporary file was cut short");
}

void ScratchFile::release(u64 offset, u64 size) const {
  ::fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
              static_cast<off_t>(size));
}
}  // namespace pipex::pipeline
