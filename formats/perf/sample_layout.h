#pragma once
#include <array>
#include <optional>

#include "formats/perf/attr.h"

namespace pipex::formats {
struct Branch {
  u64 from, to, flags;

  u64 bits(unsigned first, unsigned width) const { return bit_field(flags, first, width); }
  bool mispredicted() const { return bits(0, 1) != 0; }
  bool predicted() const { return bits(1, 1) != 0; }
  bool in_transaction() const { return bits(2, 1) != 0; }
  bool aborted() const { return bits(3, 1) != 0; }
  u64 cycles() const { return bits(4, 16); }
  u64 type() const { return bits(20, 4); }
  u64 speculation() const { return bits(24, 2); }
  u64 extended_type() const { return bits(26, 4); }
};

struct Branches {
  Words words;

  std::size_t size() const { return words.size() / 3; }
  Branch operator[](std::size_t i) const {
    return {words[3 * i], words[3 * i + 1], words[3 * i + 2]};
  }
};

struct Registers {
  static constexpr u64 kAbi32 = 1, kAbi64 = 2;
  static constexpr u64 kNotKnown = ~u64{0};  // The value of one that the recorder could not read.
  u64 abi = 0;
  u64 mask = 0;  // Zero if the sample has none.
  Words values;

  bool has(unsigned number) const { return ((mask >> number) & 1) != 0; }
  u64 operator[](unsigned number) const {
    return values[static_cast<std::size_t>(std::popcount(mask & ((u64{1} << number) - 1)))];
  }
  // For reading many: counting the bits of the mask for each takes longer than a short unwind.
  std::array<u64, 64> by_number() const {
    std::array<u64, 64> all{};
    std::size_t place = 0;
    for (u64 rest = mask; rest != 0; rest &= rest - 1)
      all[std::countr_zero(rest)] = values[place++];
    return all;
  }
};

// Running totals of one counter, or of each counter in a group.
struct CounterValues {
  Words words;
  std::size_t stride = 1;
  std::size_t id_index = 0;  // Zero if the values carry no IDs.

  std::size_t size() const { return words.size() / stride; }
  u64 value(std::size_t i) const { return words[i * stride]; }
  u64 id(std::size_t i) const { return id_index == 0 ? 0 : words[i * stride + id_index]; }
};

// The fields of a sample that have no fixed place.
struct SampleTail {
  CounterValues counters;
  Words callchain;
  Bytes raw;
  Branches branches;
  Registers user_registers, interrupt_registers;
  Bytes user_stack;  // Only the part that holds data.
  u64 weight = 0, data_source = 0, physical_address = 0, cgroup = 0;
  u64 data_page_size = 0, code_page_size = 0;
  u16 instruction_latency = 0, third_latency = 0;
  // Places in the record, for rewriting it.
  std::size_t callchain_begin = 0, callchain_end = 0, dump_begin = 0, dump_end = 0;
};

// Who and when: the fields that a sample shares with the trailer of other kernel records.
struct SampleId {
  i32 pid = -1, tid = -1;
  u64 time = 0, id = 0, stream_id = 0;
  i32 cpu = -1;
};

// Where the fields of one event's records are. Accessors take records that `check` has passed.
class SampleLayout {
 public:
  SampleLayout() = default;
  // `branch_counters`: some event of the same group asks for them.
  explicit SampleLayout(const Attr& attr, bool branch_counters = false);

  // For the event of `perf record --off-cpu`, whose newer layout has the true task, period and
  // callchain in its raw bytes. From now on they are read from there.
  void take_waits_from_raw_bytes();
  bool has_waits_in_raw_bytes() const { return has_waits_in_raw_; }
  void set_task(MutableBytes sample, i32 pid, i32 tid) const {
    store(&sample[tid_at_], pid);
    store(&sample[tid_at_ + 4U], tid);
  }

  bool has(u64 field) const { return (fields_ & field) != 0; }
  bool has_branch_call_stack() const {
    return has(field::kBranchStack) && (branch_type_ & branch_type::kCallStack) != 0;
  }

  // Throws DecodeError unless every field lies inside the sample.
  void check(Bytes sample, u64 offset) const {
    if (!fits_plainly(sample)) [[unlikely]]
      check_in_full(sample, offset);
  }
  // Converts the body of a sample from the other byte order.
  void convert(MutableBytes sample, u64 offset) const;

  u64 ip(const std::byte* sample) const { return fixed<u64>(sample, ip_at_, 0); }
  i32 pid(const std::byte* sample) const { return fixed<i32>(sample, tid_at_, -1); }
  i32 tid(const std::byte* sample) const {
    return tid_at_ == 0 ? -1 : load<i32>(sample + tid_at_ + 4);
  }
  u64 time(const std::byte* sample) const { return fixed<u64>(sample, time_at_, 0); }
  u64 address(const std::byte* sample) const { return fixed<u64>(sample, address_at_, 0); }
  u64 id(const std::byte* sample) const { return fixed<u64>(sample, id_at_, 0); }
  i32 cpu(const std::byte* sample) const { return fixed<i32>(sample, cpu_at_, -1); }
  u64 period(const std::byte* sample) const { return fixed<u64>(sample, period_at_, period_); }
  SampleId sample_id(const std::byte* sample) const;

  bool has_callchain() const { return has(field::kCallchain) || has_waits_in_raw_; }
  void set_time(MutableBytes sample, u64 time) const {
    if (time_at_ != 0) store(&sample[time_at_], time);
  }
  Words callchain(Bytes sample) const {
    if (!has(field::kCallchain)) return has_waits_in_raw_ ? tail(sample).callchain : Words();
    if (has(field::kRead)) [[unlikely]]
      return tail(sample).callchain;
    return {sample.data() + fixed_size_ + 8, load<u64>(sample.data() + fixed_size_)};
  }
  SampleTail tail(Bytes sample, u64 offset = 0) const;
  enum class Dump : u8 { kept, dropped };  // The second gives the layout of Attr::unwound().
  // Builds in `target` the sample with another callchain, cut to fit a record.
  void replace_callchain(Bytes sample, std::span<const u64> chain, Dump dump, Buffer& target) const;

  // Zero where records do not name their event.
  std::size_t id_offset_in_sample() const { return id_at_; }
  std::size_t id_offset_from_end() const { return trailer_id_from_end_; }

  std::size_t trailer_size() const { return trailer_size_; }
  SampleId trailer(Bytes record) const;
  void convert_trailer(MutableBytes record) const;
  Buffer encode_trailer(const SampleId& id) const;

 private:
  template <class T>
  static T fixed(const std::byte* sample, u8 at, T absent) {
    return at == 0 ? absent : load<T>(sample + at);
  }
  bool fits_plainly(Bytes sample) const {
    if (!plain_) return false;
    if (!has(field::kCallchain)) return sample.size() >= fixed_size_;
    return sample.size() >= fixed_size_ + 8U &&
           load<u64>(sample.data() + fixed_size_) <= (sample.size() - fixed_size_ - 8) / 8;
  }
  void check_in_full(Bytes sample, u64 offset) const;
  SampleTail read_tail(FieldReader& reader) const;
  // Returns the cgroup.
  static std::optional<u64> read_wait(FieldReader& reader, Words& chain);
  CounterValues read_counters(FieldReader& reader) const;
  Branches read_branches(FieldReader& reader) const;
  void read_after_branches(FieldReader& reader, SampleTail& tail) const;
  bool ends_with_record(FieldReader reader) const;

  u64 fields_ = 0, period_ = 0;
  u8 ip_at_ = 0, tid_at_ = 0, time_at_ = 0, address_at_ = 0, id_at_ = 0, stream_id_at_ = 0;
  u8 cpu_at_ = 0, period_at_ = 0, fixed_size_ = 0, trailer_size_ = 0, trailer_id_from_end_ = 0;
  bool plain_ = false;  // Nothing but a callchain follows the fixed fields.
  bool branch_counters_ = false, has_waits_in_raw_ = false;
  u64 read_format_ = 0, branch_type_ = 0, user_registers_ = 0, interrupt_registers_ = 0;
};

// Calls visit(address, mode, is_return_address) for each frame, leaf first. The first address
// after a marker is where that context was interrupted; the others are return addresses.
// `is_return` is for the rest of a chain whose first address has been taken off.
template <class Visit>
void for_each_frame(Words chain, CpuMode mode, Visit&& visit, bool is_return = false) {
  for (std::size_t i = 0; i < chain.size(); ++i) {
    const u64 entry = chain[i];
    if (entry < context::kLowest) [[likely]] {
      visit(entry, mode, is_return);
      is_return = true;
      continue;
    }
    switch (entry) {
      case context::kKernel:
        mode = CpuMode::kernel;
        break;
      case context::kUser:
        mode = CpuMode::user;
        break;
      case context::kHypervisor:
        mode = CpuMode::hypervisor;
        break;
      case context::kGuestKernel:
        mode = CpuMode::guest_kernel;
        break;
      case context::kGuestUser:
        mode = CpuMode::guest_user;
        break;
      case context::kGuest:
        break;
      default:
        return;  // A deferred cookie, or a walk that strayed into data: no frames follow.
    }
    is_return = false;
  }
}
}  // namespace pipex::formats
