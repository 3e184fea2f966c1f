#pragma once

#include <deque>

#include "pipeline/event.h"
#include "pipeline/io/spillable.h"

namespace pipex::pipeline {

// A queue of copies of events. Beyond its memory quota, it is in the scratch file.
class EventSpool {
 public:
  explicit EventSpool(const Storage& storage)
      : storage_(storage), charge_(storage.budget, Owner::ordering) {}

  bool empty() const { return front_ == end_; }
  // An event's place is its byte offset in the queue. It stays valid until the event is popped.
  u64 front() const { return front_; }
  u64 size_in_bytes() const { return end_ - front_; }
  // False while it is over its quota for want of room on disk.
  bool fits() const { return fits_; }

  static u64 place_after(u64 place, const Event& event) {
    return place + sizeof(Event) + event.size;
  }
  u64 push(const Event& event);
  // The event has no chunk, and its bytes are put in `record`.
  Event read(u64 place, Buffer& record) const;
  void pop(const Event& front);

 private:
  struct Block {
    Block(u64 first, const Storage& storage, Buffer contents)
        : start(first), bytes(storage, std::move(contents)) {}
    u64 start;
    SpillableArray<std::byte> bytes;
  };

  Storage storage_;
  std::deque<Block> blocks_;
  Buffer open_;  // The latest events.
  u64 front_ = 0, end_ = 0;
  bool fits_ = true;
  Charge charge_;
};

}  // namespace pipex::pipeline
