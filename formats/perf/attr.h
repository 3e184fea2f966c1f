#pragma once
#include <optional>
#include <string>

#include "formats/field_reader.h"
#include "formats/perf/constants.h"

namespace pipex::formats {
// C bit-fields count from the other end on a big-endian machine.
constexpr unsigned bit_field_shift(unsigned first, unsigned width, bool big_endian) {
  return big_endian ? 64 - first - width : first;
}
constexpr u64 bit_field(u64 word, unsigned first, unsigned width,
                        bool big_endian = kHostIsBigEndian) {
  return (word >> bit_field_shift(first, width, big_endian)) & ((u64{1} << width) - 1);
}

// A perf_event_attr of any size, in the host's byte order. Missing fields are zero, and a tail from
// a newer kernel is kept.
class Attr {
 public:
  static constexpr u32 kHardware = 0, kSoftware = 1, kTracepoint = 2, kCache = 3, kRaw = 4;
  static constexpr u32 kBreakpoint = 5;
  static constexpr std::size_t kPortableSize = 128;  // The largest that perf 6.1 takes in a file.
  // A stack dump above this size cannot grow much, since a record holds 64 KiB.
  static constexpr std::size_t kLargeDump = 60 * kKiB;

  template <class T>
  struct Field {
    std::size_t at;
  };
  static constexpr Field<u32> kType{0}, kSize{4}, kStackSize{88};
  static constexpr Field<u64> kConfig{8}, kPeriod{16}, kSampleType{24}, kReadFormat{32};
  static constexpr Field<u64> kFlags{40}, kConfig1{56}, kBranchType{72}, kUserRegisters{80};
  static constexpr Field<u64> kInterruptRegisters{96};
  static constexpr Field<i32> kClock{92};
  static constexpr Field<u32> kWakeup{48}, kBreakpointType{52}, kAuxWatermark{104},
      kAuxSampleSize{112};
  static constexpr Field<u64> kConfig2{64};
  static constexpr Field<u16> kMostFrames{108};

  enum class Flag : u8 {
    inherit = 1,
    exclude_user = 4,
    exclude_kernel = 5,
    exclude_hypervisor = 6,
    frequency = 10,
    sample_id_all = 18,
    exclude_host = 19,
    exclude_guest = 20,
    exclude_user_callchain = 22,
    use_clock = 25,
    context_switch = 26,
    defer_callchain = 38,
  };

  Attr();
  // Consumes as many bytes as the attr's own size field says.
  static Attr decode(FieldReader& reader, bool foreign);

  template <class T>
  T get(Field<T> field) const {
    return load<T>(bytes_.data() + field.at);
  }
  template <class T>
  Attr& set(Field<T> field, std::type_identity_t<T> value) {
    store(bytes_.data() + field.at, value);
    return *this;
  }
  bool has(Flag flag) const { return flag_bits(static_cast<unsigned>(flag), 1) != 0; }
  Attr& set(Flag flag, bool value);
  u64 flag_bits(unsigned first, unsigned width) const {
    return bit_field(get(kFlags), first, width);
  }
  bool samples(u64 fields) const { return (get(kSampleType) & fields) == fields; }
  bool is_dummy() const { return is_software(9); }
  bool is_clock() const { return is_software(0) || is_software(1); }
  // The CPU time between two samples, in nanoseconds. Zero if it is not fixed.
  u64 sampling_interval() const {
    if (has(Flag::frequency)) return kSecond / std::max<u64>(get(kPeriod), 1);
    return is_clock() ? get(kPeriod) : 0;
  }
  bool counts_switches() const { return is_software(3); }
  // If samples hold their period, the kernel samples each software event whatever the fixed period.
  bool samples_each_event() const {
    return !has(Flag::frequency) && (get(kPeriod) <= 1 || samples(field::kPeriod));
  }
  bool samples_each_switch() const { return counts_switches() && samples_each_event(); }
  bool is_bpf_output() const { return is_software(10); }
  bool is_page_fault() const { return is_software(2) || is_software(5) || is_software(6); }

  // Its size in the recording, before it was padded.
  u32 recorded_size() const { return recorded_size_ != 0 ? recorded_size_ : get(kSize); }
  Bytes bytes() const { return bytes_; }
  // The size without a tail of zeros, which older versions of perf would refuse.
  std::size_t needed_size() const;
  Attr resized(std::size_t size) const;

  bool has_trace_data() const { return get(kType) == kTracepoint && samples(field::kRaw); }
  bool has_stack_dumps() const { return samples(field::kRegsUser | field::kStackUser); }
  // The attr of the same samples once their stack dumps have become callchains.
  Attr unwound() const;

  // The name that perf gives an event that the recording does not name.
  std::string default_name() const;

 private:
  bool is_software(u64 config) const { return get(kType) == kSoftware && get(kConfig) == config; }

  Buffer bytes_;
  u32 recorded_size_ = 0;
};

struct GenericEvent {
  u32 type;
  u64 config;
};
// A hardware or software event, by any of the names that perf has for it.
std::optional<GenericEvent> generic_event_named(std::string_view name);

// Moves bit-fields of the given widths from the other byte order's places to the host's. Bits past
// the listed fields count as one-bit flags.
u64 mirror_bit_fields(u64 value, std::span<const u8> widths);

// Whether an event of this name counts all of a core's cycles, and so follows time.
inline bool names_cycles(std::string_view event) {
  return event.find("cycles") != std::string_view::npos &&
         event.find("stall") == std::string_view::npos;
}
}  // namespace pipex::formats
