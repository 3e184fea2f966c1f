#include "formats/perf/attr.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace pipex::formats {
namespace {
void convert_attr(MutableBytes bytes) {
  constexpr std::array<u8, 22> kWidths{4, 4, 8, 8, 8, 8, 8, 4, 4, 8, 8,
                                       8, 8, 4, 4, 8, 4, 2, 2, 4, 4, 8};
  std::size_t at = 0;
  for (std::size_t index = 0; at < bytes.size(); ++index) {
    const std::size_t width = index < kWidths.size() ? kWidths[index] : 8;
    if (at + width <= bytes.size()) std::ranges::reverse(bytes.subspan(at, width));
    at += width;
  }
}

// By their config.
constexpr std::array kHardwareNames{"cycles",
                                    "instructions",
                                    "cache-references",
                                    "cache-misses",
                                    "branches",
                                    "branch-misses",
                                    "bus-cycles",
                                    "stalled-cycles-frontend",
                                    "stalled-cycles-backend",
                                    "ref-cycles"};
constexpr std::array kSoftwareNames{
    "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
    "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
    "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches"};

std::string base_name(u32 type, u64 config, u64 config1) {
  constexpr std::array kCaches{"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"};
  constexpr std::array kAccesses{"loads", "stores", "prefetches"};
  constexpr std::array kMisses{"load-misses", "store-misses", "prefetch-misses"};
  const u64 event = config & 0xffffffff;  // The upper half picks the PMU on a hybrid CPU.
  const u64 cache = event & 0xff;
  const u64 operation = (event >> 8) & 0xff;
  if (type == Attr::kHardware && event < kHardwareNames.size()) return kHardwareNames[event];
  if (type == Attr::kSoftware && config < kSoftwareNames.size()) return kSoftwareNames[config];
  if (type == Attr::kCache && cache < kCaches.size() && operation < kAccesses.size()) {
    return fmt::format("{}-{}", kCaches[cache],
                       (event >> 16 != 0 ? kMisses : kAccesses)[operation]);
  }
  if (type == Attr::kRaw) return fmt::format("raw {:#x}", config);
  if (type == Attr::kBreakpoint) return fmt::format("mem:{:#x}", config1);
  if (type == Attr::kTracepoint) return fmt::format("tracepoint {}", config);
  return fmt::format("type {} config {:#x}", type, config);
}
}  // namespace

std::optional<GenericEvent> generic_event_named(std::string_view name) {
  using Alias = std::pair<std::string_view, std::string_view>;
  constexpr std::array kAliases{Alias("faults", "page-faults"),
                                Alias("cs", "context-switches"),
                                Alias("migrations", "cpu-migrations"),
                                Alias("cpu-cycles", "cycles"),
                                Alias("branch-instructions", "branches"),
                                Alias("idle-cycles-frontend", "stalled-cycles-frontend"),
                                Alias("idle-cycles-backend", "stalled-cycles-backend")};
  if (const auto* alias = std::ranges::find(kAliases, name, &Alias::first); alias != kAliases.end())
    name = alias->second;
  if (const auto* at = std::ranges::find(kHardwareNames, name); at != kHardwareNames.end())
    return GenericEvent{Attr::kHardware, static_cast<u64>(at - kHardwareNames.begin())};
  if (const auto* at = std::ranges::find(kSoftwareNames, name); at != kSoftwareNames.end())
    return GenericEvent{Attr::kSoftware, static_cast<u64>(at - kSoftwareNames.begin())};
  return std::nullopt;
}

u64 mirror_bit_fields(u64 value, std::span<const u8> widths) {
  u64 mirrored = 0;
  for (unsigned first = 0, index = 0; first < 64; ++index) {
    const unsigned width = index < widths.size() ? widths[index] : 1;
    const u64 bits = bit_field(value, first, width, !kHostIsBigEndian);
    mirrored |= bits << bit_field_shift(first, width, kHostIsBigEndian);
    first += width;
  }
  return mirrored;
}

Attr::Attr() : bytes_(kPortableSize) { set(kSize, kPortableSize); }

Attr Attr::decode(FieldReader& reader, bool foreign) {
  FieldReader head = reader;
  auto size = load<u32>(head.take(8, "attr").data() + kSize.at);
  if (foreign) size = byte_swapped(size);
  if (size == 0) size = 64;
  if (size < 64 || size > limits::kAttrSize) {
    reader.fail(fmt::format("an attr of {} bytes is outside the limits of 64 and {}", size,
                            limits::kAttrSize));
  }
  const Bytes bytes = reader.take(size, "attr");
  Attr attr;
  attr.bytes_.assign(bytes.begin(), bytes.end());
  if (foreign) {
    constexpr std::array<u8, 16> kFlagWidths{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2};
    convert_attr(attr.bytes_);
    attr.set(kFlags, mirror_bit_fields(attr.get(kFlags), kFlagWidths));
  }
  attr = attr.resized(std::max<std::size_t>(align_up(size, 8), kPortableSize));
  attr.recorded_size_ = size;
  return attr;
}

Attr& Attr::set(Flag flag, bool value) {
  const u64 bit = u64{1} << bit_field_shift(static_cast<unsigned>(flag), 1, kHostIsBigEndian);
  return set(kFlags, value ? get(kFlags) | bit : get(kFlags) & ~bit);
}

std::size_t Attr::needed_size() const {
  std::size_t size = bytes_.size();
  while (size > kPortableSize && load<u64>(bytes_.data() + size - 8) == 0) size -= 8;
  return size;
}

Attr Attr::resized(std::size_t size) const {
  Attr copy = *this;
  copy.bytes_.resize(size);
  copy.set(kSize, static_cast<u32>(size));
  return copy;
}

Attr Attr::unwound() const {
  Attr copy = *this;
  if (!has_stack_dumps()) return copy;
  copy.set(kSampleType,
           (get(kSampleType) | field::kCallchain) & ~(field::kRegsUser | field::kStackUser));
  return copy.set(kUserRegisters, 0).set(kStackSize, 0).set(Flag::exclude_user_callchain, false);
}

std::string Attr::default_name() const {
  std::string modifiers;
  const bool restricted =
      has(Flag::exclude_kernel) || has(Flag::exclude_user) || has(Flag::exclude_hypervisor);
  if (restricted) {
    if (!has(Flag::exclude_kernel)) modifiers += 'k';
    if (!has(Flag::exclude_user)) modifiers += 'u';
    if (!has(Flag::exclude_hypervisor)) modifiers += 'h';
  }
  const u64 precision = flag_bits(15, 2);
  modifiers.append(precision, 'p');
  // perf adds H (host) and G (guest) only where they differ from what the other modifiers imply.
  if (has(Flag::exclude_host) || has(Flag::exclude_guest) == (restricted || precision != 0)) {
    if (!has(Flag::exclude_host)) modifiers += 'H';
    if (!has(Flag::exclude_guest)) modifiers += 'G';
  }
  const auto name = base_name(get(kType), get(kConfig), get(kConfig1));
  return modifiers.empty() ? name : name + ':' + modifiers;
}
}  // namespace pipex::formats
