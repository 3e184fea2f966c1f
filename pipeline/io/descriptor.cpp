#include "pipeline/io/descriptor.h"

#include <fcntl.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/packaged_task.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

#include "formats/errors.h"
#include "formats/unique_fd.h"

namespace pipex::pipeline {
namespace asio = boost::asio;

struct Descriptor::State {
  asio::io_context context{1};
  asio::posix::stream_descriptor stream{context};
};

Descriptor::Descriptor(int fd, std::string name) : name_(std::move(name)) {
  formats::UniqueFd copy(::fcntl(fd, F_DUPFD_CLOEXEC, 3));
  if (!copy) formats::throw_errno("cannot use " + name_);
  state_ = std::make_unique<State>();
  state_->stream.assign(copy.get());
  copy.release();
}

Descriptor::~Descriptor() = default;

int Descriptor::get() { return state_->stream.native_handle(); }

std::size_t Descriptor::read_some(MutableBytes target) {
  boost::system::error_code error;
  std::size_t count = 0;
  do {
    count = state_->stream.read_some(asio::buffer(target.data(), target.size()), error);
  } while (error == asio::error::interrupted);
  if (error && error != asio::error::eof)
    throw std::system_error(error.value(), std::generic_category(), "cannot read " + name_);
  return count;
}

void Descriptor::write_all(Bytes bytes) {
  while (!bytes.empty()) {
    boost::system::error_code error;
    bytes =
        bytes.subspan(state_->stream.write_some(asio::buffer(bytes.data(), bytes.size()), error));
    if (error == asio::error::broken_pipe) throw ReaderGone();
    if (error && error != asio::error::interrupted)
      throw std::system_error(error.value(), std::generic_category(), "cannot write to " + name_);
  }
}

void Descriptor::enlarge_pipe() {
  // Without privileges the kernel refuses sizes above a setting, and once the user has many pipes.
  for (int size = 1 << 20; size > ::fcntl(get(), F_GETPIPE_SZ) && size > (1 << 16); size /= 2) {
    if (::fcntl(get(), F_SETPIPE_SZ, size) >= 0 || errno != EPERM) return;
  }
}

struct Worker::State {
  asio::thread_pool pool{1};
};

Worker::Worker() : state_(std::make_unique<State>()) {}
Worker::~Worker() = default;

std::future<void> Worker::post(std::function<void()> job) {
  return asio::post(state_->pool, std::packaged_task<void()>(std::move(job)));
}
}  // namespace pipex::pipeline
