#include "formats/perf/sample_layout.h"

#include <algorithm>
#include <array>
#include <utility>

#include "formats/field_writer.h"

namespace pipex::formats {
namespace {
constexpr u64 kTrailerFields =
    field::kTid | field::kTime | field::kId | field::kStreamId | field::kCpu | field::kIdentifier;
constexpr u64 kFixedFields = kTrailerFields | field::kIp | field::kAddr | field::kPeriod;

Registers read_registers(FieldReader& reader, u64 mask) {
  const auto abi = reader.read<u64>("register ABI");
  if (abi == 0) return {};
  return {abi, mask, reader.words(static_cast<u64>(std::popcount(mask)), "registers")};
}

Bytes read_user_stack(FieldReader& reader) {
  const auto size = reader.read<u64>("stack dump size");
  if (size == 0) return {};
  const Bytes dump = reader.take(size, "stack dump");
  const auto used = reader.read<u64>("used stack dump size");
  if (used > size) reader.fail("a stack dump uses more bytes than it has");
  return dump.first(used);
}

// A word is one number, or a pair of 32-bit ones.
void convert_word(FieldReader& reader, bool is_pair, const char* name) {
  if (is_pair) reader.read<u32>(name);
  reader.number(is_pair ? 4 : 8, name);
}
}  // namespace

SampleLayout::SampleLayout(const Attr& attr, bool branch_counters)
    : fields_(attr.get(Attr::kSampleType)),
      period_(attr.get(Attr::kPeriod)),
      plain_((fields_ & ~(kFixedFields | field::kCallchain)) == 0),
      branch_counters_(branch_counters ||
                       (attr.get(Attr::kBranchType) & branch_type::kCounters) != 0),
      read_format_(attr.get(Attr::kReadFormat)),
      branch_type_(attr.get(Attr::kBranchType)),
      user_registers_(attr.get(Attr::kUserRegisters)),
      interrupt_registers_(attr.get(Attr::kInterruptRegisters)) {
  fixed_size_ = kRecordHeaderSize;
  const auto place = [this](u64 field) -> u8 {
    if (!has(field)) return 0;
    const u8 at = fixed_size_;
    fixed_size_ += 8;
    return at;
  };
  const u8 identifier_at = place(field::kIdentifier);
  ip_at_ = place(field::kIp);
  tid_at_ = place(field::kTid);
  time_at_ = place(field::kTime);
  address_at_ = place(field::kAddr);
  id_at_ = place(field::kId);
  stream_id_at_ = place(field::kStreamId);
  cpu_at_ = place(field::kCpu);
  period_at_ = place(field::kPeriod);
  if (identifier_at != 0) id_at_ = identifier_at;

  if (!attr.has(Attr::Flag::sample_id_all)) return;
  const auto size_of = [this](u64 fields) {
    return static_cast<u8>(8 * std::popcount(fields_ & fields));
  };
  trailer_size_ = size_of(kTrailerFields);
  if (has(field::kIdentifier)) {
    trailer_id_from_end_ = 8;
  } else if (has(field::kId)) {
    trailer_id_from_end_ = size_of(field::kId | field::kStreamId | field::kCpu);
  }
}

void SampleLayout::take_waits_from_raw_bytes() {
  if (!has(field::kRaw) || has(field::kRead | field::kCallchain)) return;
  has_waits_in_raw_ = true;
  tid_at_ = static_cast<u8>(fixed_size_ + sizeof(u32));
  period_at_ = static_cast<u8>(tid_at_ + 8);
  ip_at_ = static_cast<u8>(period_at_ + 3 * 8);  // Past the chain's length and its marker.
}

std::optional<u64> SampleLayout::read_wait(FieldReader& reader, Words& chain) {
  const u64 size = reader.read<u32>("raw data size");
  const u64 end = reader.position() + size;
  reader.read<u64>("waiting process and thread");
  reader.read<u64>("time off the CPU");
  chain = reader.words(reader.read<u64>("callchain length"), "callchain");
  if (chain.empty() || reader.position() + (chain.size() == 1 ? 8 : 0) > end)
    reader.fail("an off-CPU sample's callchain does not fit its raw data");
  const auto cgroup =
      reader.position() + 8 <= end ? std::optional(reader.read<u64>("cgroup")) : std::nullopt;
  reader.take(end - reader.position(), "raw data");
  return cgroup;
}

void SampleLayout::check_in_full(Bytes sample, u64 offset) const { tail(sample, offset); }

SampleId SampleLayout::sample_id(const std::byte* sample) const {
  return {pid(sample), tid(sample), time(sample), id(sample), fixed<u64>(sample, stream_id_at_, 0),
          cpu(sample)};
}

SampleTail SampleLayout::tail(Bytes sample, u64 offset) const {
  FieldReader reader(sample, offset);
  reader.take(fixed_size_, "sample fields");
  return read_tail(reader);
}

SampleTail SampleLayout::read_tail(FieldReader& reader) const {
  SampleTail tail;
  if (has(field::kRead)) tail.counters = read_counters(reader);
  tail.callchain_begin = reader.position();
  if (has(field::kCallchain))
    tail.callchain = reader.words(reader.read<u64>("callchain length"), "callchain");
  tail.callchain_end = reader.position();
  std::optional<u64> waiting_cgroup;
  if (has_waits_in_raw_) {
    waiting_cgroup = read_wait(reader, tail.callchain);
  } else if (has(field::kRaw)) {
    tail.raw = reader.take(reader.read<u32>("raw data size"), "raw data");
  }
  if (has(field::kBranchStack)) tail.branches = read_branches(reader);
  read_after_branches(reader, tail);
  if (waiting_cgroup) tail.cgroup = *waiting_cgroup;
  return tail;
}

CounterValues SampleLayout::read_counters(FieldReader& reader) const {
  const auto words_for = [this](u64 bits) {
    return static_cast<std::size_t>(std::popcount(read_format_ & bits));
  };
  const std::size_t times = words_for(read_format::kEnabled | read_format::kRunning);
  const std::size_t stride = 1 + words_for(read_format::kId | read_format::kLost);
  const std::size_t has_id = words_for(read_format::kId);
  if ((read_format_ & read_format::kGroup) == 0) {
    return {reader.words(stride + times, "counter value"), stride + times, has_id * (1 + times)};
  }
  const auto count = reader.read<u64>("counter count");
  reader.words(times, "counter times");
  return {reader.words(count, "counter values", stride), stride, has_id};
}

Branches SampleLayout::read_branches(FieldReader& reader) const {
  const auto count = reader.read<u64>("branch count");
  // A kernel that had no branch stack to give leaves the index out, with nothing to say so.
  if ((branch_type_ & branch_type::kHardwareIndex) != 0 &&
      (count != 0 || !ends_with_record(reader))) {
    reader.read<u64>("branch index");
  }
  const Branches branches{reader.words(count, "branch stack", 3)};
  if (branch_counters_) reader.words(count, "branch counters");
  return branches;
}

bool SampleLayout::ends_with_record(FieldReader reader) const {
  reader.stop_converting();
  try {
    SampleTail ignored;
    read_after_branches(reader, ignored);
    return reader.remaining() == 0;
  } catch (const DecodeError&) {
    return false;
  }
}

void SampleLayout::read_after_branches(FieldReader& reader, SampleTail& tail) const {
  tail.dump_begin = reader.position();
  if (has(field::kRegsUser)) tail.user_registers = read_registers(reader, user_registers_);
  if (has(field::kStackUser)) tail.user_stack = read_user_stack(reader);
  tail.dump_end = reader.position();
  if (has(field::kWeight | field::kWeightStruct)) tail.weight = reader.read<u64>("weight");
  if (has(field::kWeightStruct)) {
    tail.instruction_latency = static_cast<u16>(tail.weight >> 32);
    tail.third_latency = static_cast<u16>(tail.weight >> 48);
    tail.weight &= 0xffffffff;
  }
  if (has(field::kDataSource)) tail.data_source = reader.read<u64>("data source");
  if (has(field::kTransaction)) reader.read<u64>("transaction");
  if (has(field::kRegsIntr))
    tail.interrupt_registers = read_registers(reader, interrupt_registers_);
  if (has(field::kPhysAddr)) tail.physical_address = reader.read<u64>("physical address");
  if (has(field::kCgroup)) tail.cgroup = reader.read<u64>("cgroup");
  if (has(field::kDataPageSize)) tail.data_page_size = reader.read<u64>("data page size");
  if (has(field::kCodePageSize)) tail.code_page_size = reader.read<u64>("code page size");
  if (has(field::kAux)) reader.take(reader.read<u64>("AUX data size"), "AUX data");
}

void SampleLayout::convert(MutableBytes sample, u64 offset) const {
  auto reader = FieldReader::converting(sample, offset);
  reader.take(kRecordHeaderSize, "header");
  while (reader.position() < fixed_size_) {
    const bool is_pair = reader.position() == tid_at_ || reader.position() == cpu_at_;
    convert_word(reader, is_pair, "sample fields");
  }
  // Mispredicted, predicted, in transaction, aborted, cycles, type, speculation, extended type
  // and privilege.
  constexpr std::array<u8, 9> kFlagWidths{1, 1, 1, 1, 16, 4, 2, 4, 3};
  const Branches branches = read_tail(reader).branches;
  for (std::size_t i = 0; i < branches.size(); ++i) {
    const auto first = static_cast<std::size_t>(branches.words.bytes().data() - sample.data());
    store(sample.data() + first + 24 * i + 16, mirror_bit_fields(branches[i].flags, kFlagWidths));
  }
}

void SampleLayout::replace_callchain(Bytes sample, std::span<const u64> chain, Dump dump,
                                     Buffer& target) const {
  const SampleTail places = tail(sample);
  const Bytes before = sample.first(places.callchain_begin);
  const Bytes between = sample.first(places.dump_begin).subspan(places.callchain_end);
  const Bytes after = sample.subspan(dump == Dump::dropped ? places.dump_end : places.dump_begin);
  const std::size_t others = before.size() + 8 + between.size() + after.size();
  const u64 count = std::min(chain.size(), (kMaxRecordSize - others) / 8);
  target.clear();
  for (const Bytes part : {before, Bytes(std::as_bytes(std::span(&count, 1))),
                           Bytes(std::as_bytes(chain.first(count))), between, after}) {
    target.insert(target.end(), part.begin(), part.end());
  }
  store(target.data() + 6, static_cast<u16>(target.size()));
}

SampleId SampleLayout::trailer(Bytes record) const {
  SampleId id;
  if (trailer_size_ == 0) return id;
  // Each switch record comes here, so the bounds are not checked again for each field.
  const std::byte* at = record.last(trailer_size_).data();
  const auto next = [&at] { return std::exchange(at, at + 8); };
  if (has(field::kTid)) {
    id.pid = load<i32>(at);
    id.tid = load<i32>(next() + 4);
  }
  if (has(field::kTime)) id.time = load<u64>(next());
  if (has(field::kId)) id.id = load<u64>(next());
  if (has(field::kStreamId)) id.stream_id = load<u64>(next());
  if (has(field::kCpu)) id.cpu = load<i32>(next());
  if (has(field::kIdentifier)) id.id = load<u64>(next());
  return id;
}

void SampleLayout::convert_trailer(MutableBytes record) const {
  auto reader = FieldReader::converting(record.last(trailer_size_), 0);
  if (trailer_size_ == 0) return;
  for (const u64 name :
       {field::kTid, field::kTime, field::kId, field::kStreamId, field::kCpu, field::kIdentifier}) {
    if (has(name)) convert_word(reader, name == field::kTid || name == field::kCpu, "sample ID");
  }
}

Buffer SampleLayout::encode_trailer(const SampleId& id) const {
  if (trailer_size_ == 0) return {};
  FieldWriter writer;
  if (has(field::kTid)) writer.put(id.pid).put(id.tid);
  if (has(field::kTime)) writer.put(id.time);
  if (has(field::kId)) writer.put(id.id);
  if (has(field::kStreamId)) writer.put(id.stream_id);
  if (has(field::kCpu)) writer.put(id.cpu).put(u32{0});
  if (has(field::kIdentifier)) writer.put(id.id);
  return writer.take();
}
}  // namespace pipex::formats
