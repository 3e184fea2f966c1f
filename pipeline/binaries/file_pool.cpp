#include "pipeline/binaries/file_pool.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

#include <algorithm>

#include "formats/errors.h"

namespace pipex::pipeline {
namespace {
u64 generation_of(int fd) {
  // File systems store an int, but the request's number promises room for a long.
  std::array<u32, 2> generation{};
  return ::ioctl(fd, FS_IOC_GETVERSION, generation.data()) == 0 ? generation[0] : 0;
}

bool is_same_file(FileState found, const FileState& wanted) {
  found.identity.generation = wanted.identity.generation;
  return std::tie(found.identity, found.size, found.modified_at_ns, found.born_at_ns) ==
         std::tie(wanted.identity, wanted.size, wanted.modified_at_ns, wanted.born_at_ns);
}
}  // namespace

PooledFile::PooledFile(FilePool& pool, std::string path, UniqueFd file)
    : pool_(pool), path_(std::move(path)), state_(file_state(file.get())) {
  state_.identity.generation = generation_of(file.get());
  adopt(std::move(file));
}

PooledFile::~PooledFile() { close(); }

void PooledFile::adopt(UniqueFd file) {
  place_ = pool_.open_.insert(pool_.open_.end(), this);
  file_ = std::move(file);
}

void PooledFile::close() {
  if (!file_) return;
  pool_.open_.erase(place_);
  file_ = {};
}

std::shared_ptr<formats::RandomAccess> PooledFile::private_copy() {
  struct Copy {
    Copy(const std::string& path, UniqueFd descriptor) : file(pool, path, std::move(descriptor)) {}
    FilePool pool;
    PooledFile file;
  };
  const auto copy =
      std::make_shared<Copy>(path_, UniqueFd(::fcntl(descriptor(), F_DUPFD_CLOEXEC, 3)));
  if (!is_same_file(copy->file.state(), state_))
    throw formats::UnusableFile("it cannot be opened twice");
  return {copy, &copy->file};
}

bool PooledFile::can_reopen() const {
  // A name under /proc lasts only as long as its process.
  const std::string& lasting = other_path_.empty() ? path_ : other_path_;
  return is_same_file(file_state(lasting), state_);
}

int PooledFile::descriptor() {
  if (file_) {
    pool_.open_.splice(pool_.open_.end(), pool_.open_, place_);
    if (is_same_file(file_state(file_.get()), state_)) return file_.get();
  } else {
    for (const std::string* path : {&path_, &other_path_}) {
      UniqueFd file = pool_.open_descriptor(*path);
      if (!file || !is_same_file(file_state(file.get()), state_) ||
          generation_of(file.get()) != state_.identity.generation)
        continue;
      adopt(std::move(file));
      return file_.get();
    }
  }
  throw formats::UnusableFile("changed or deleted while it was in use");
}

void PooledFile::read_in_range(u64 offset, MutableBytes target) {
  try {
    if (read_at(descriptor(), offset, target) != target.size())
      throw formats::UnusableFile("the file is cut short");
  } catch (const std::system_error& error) {
    throw formats::UnusableFile(error.code().message());
  }
}

FilePool::FilePool() {
  constexpr rlim_t kOtherDescriptors = 36;
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  capacity_ = std::clamp<rlim_t>(limit.rlim_cur, kOtherDescriptors + 4, 2048) - kOtherDescriptors;
}

std::shared_ptr<PooledFile> FilePool::open(const std::string& path) {
  UniqueFd file = open_descriptor(path);
  return file ? std::make_shared<PooledFile>(*this, path, std::move(file)) : nullptr;
}

UniqueFd FilePool::open_descriptor(const std::string& path) {
  UniqueFd file = open_regular_file(path);
  while (!file && (errno == EMFILE || errno == ENFILE) && !open_.empty()) {
    // Inherited descriptors, or a directory's files, have taken more than was set aside.
    capacity_ = std::max<std::size_t>(open_.size(), 9) - 8;
    close_one();
    file = open_regular_file(path);
  }
  while (file && open_.size() >= capacity_) close_one();
  return file;
}

void FilePool::close_one() {
  // A deleted file is closed only when the oldest few are all deleted.
  for (int tries = 0; tries < 16 && !open_.front()->can_reopen(); ++tries)
    open_.splice(open_.end(), open_, open_.begin());
  open_.front()->close();
}
}  // namespace pipex::pipeline
