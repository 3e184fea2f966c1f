#include "pipeline/recorder/ring_buffer.h"

#include <sys/mman.h>

#include "formats/errors.h"
#include "pipeline/recorder/open_event.h"

namespace pipex::pipeline {

std::optional<RingBuffer> RingBuffer::open(i32 cpu, u64 size) {
  perf_event_attr attr = dummy_attr();
  attr.watermark = 1;
  attr.wakeup_watermark = static_cast<u32>(std::min(size / 4, kGiB));
  RingBuffer ring;
  ring.cpu_ = cpu;
  ring.owner_ = open_event(attr, kThisThread, cpu);
  if (!ring.owner_) refuse_event(errno, "on CPU " + std::to_string(cpu), attr, kThisThread);
  // The first page has the positions. If it is writable, the kernel overwrites nothing unread.
  const auto page = static_cast<u64>(::getpagesize());
  void* start =
      ::mmap(nullptr, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, ring.owner_.get(), 0);
  if (start == MAP_FAILED) {
    if (errno == EPERM || errno == ENOMEM) return std::nullopt;
    formats::throw_errno("cannot map the kernel's buffer");
  }
  ring.mapping_ = {start, [length = page + size](void* mapped) { ::munmap(mapped, length); }};
  ring.data_ = {static_cast<const std::byte*>(start) + page, size};
  return ring;
}

u64 RingBuffer::head() const {
  return __atomic_load_n(&static_cast<perf_event_mmap_page*>(mapping_.get())->data_head,
                         __ATOMIC_ACQUIRE);
}

double RingBuffer::drain(const std::function<void(Bytes, bool)>& visit) {
  auto& positions = *static_cast<perf_event_mmap_page*>(mapping_.get());
  const u64 end = head();
  const u64 first = positions.data_tail;
  for (u64 tail = first; tail < end;) {
    // Records start at multiples of 8, so a header never wraps.
    const Bytes rest = data_.subspan(tail & (data_.size() - 1));
    const std::size_t size = formats::load<perf_event_header>(rest.data()).size;
    if (size < sizeof(perf_event_header))
      throw std::runtime_error("the kernel's buffer holds a record with no size");
    if (size <= rest.size()) {
      visit(rest.first(size), tail >= late_from_);
    } else {
      joined_.assign(rest.begin(), rest.end());
      const Bytes wrapped = data_.first(size - rest.size());
      joined_.insert(joined_.end(), wrapped.begin(), wrapped.end());
      visit(joined_, tail >= late_from_);
    }
    tail += size;
    __atomic_store_n(&positions.data_tail, tail, __ATOMIC_RELEASE);
  }
  return static_cast<double>(end - first) / static_cast<double>(data_.size());
}

}  // namespace pipex::pipeline
