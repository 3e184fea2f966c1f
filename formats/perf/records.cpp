#include "formats/perf/records.h"

namespace pipex::formats {
namespace {
FieldReader body_of(Bytes record, u64 offset, bool foreign = false) {
  FieldReader reader(record, offset, foreign);
  reader.take(kRecordHeaderSize, "header");
  return reader;
}

u16 misc_of(Bytes record) { return load<u16>(record.data() + 4); }

BuildId sized_build_id(const FieldReader& reader, Bytes bytes, std::size_t size) {
  if (size > BuildId::kMaxSize) reader.fail("a build ID is longer than 20 bytes");
  return BuildId(bytes.first(size));
}

}  // namespace

MmapRecord MmapRecord::decode(Bytes record, u64 offset) {
  auto reader = body_of(record, offset);
  const u16 misc = misc_of(record);
  MmapRecord map;
  map.mode = cpu_mode(misc);
  map.pid = reader.read<i32>("pid");
  map.tid = reader.read<i32>("tid");
  map.start = reader.read<u64>("address");
  map.size = reader.read<u64>("length");
  map.file_offset = reader.read<u64>("file offset");
  if (record_type(load<u32>(record.data())) == RecordType::mmap) {
    if ((misc & misc::kMmapData) != 0) map.protection = kRead;
  } else {
    if ((misc & misc::kMmapBuildId) != 0) {
      const Bytes field = reader.take(24, "build ID");
      map.build_id = sized_build_id(reader, field.subspan(4), load<u8>(field.data()));
    } else {
      map.identity = {reader.read<u32>("device"), reader.read<u32>("device"),
                      reader.read<u64>("inode"), reader.read<u64>("generation")};
    }
    map.protection = reader.read<u32>("protection");
    map.flags = reader.read<u32>("flags");
    // perf leaves the protection out of the kernel's maps and of some that it rewrites.
    if (map.protection == 0 && (misc & misc::kMmapData) == 0) map.protection = kRead | kExecute;
  }
  map.path = reader.terminated_text("file name");
  return map;
}

bool MmapRecord::announces_jitdump() const {
  return path.ends_with(".dump") && path.substr(path.rfind('/') + 1).starts_with("jit-");
}

Buffer MmapRecord::encode(Bytes trailer) const {
  auto misc = static_cast<u16>(mode);
  if ((protection & kExecute) == 0) misc |= misc::kMmapData;
  if (!build_id.empty()) misc |= misc::kMmapBuildId;
  auto writer = begin_record(RecordType::mmap2, misc);
  writer.put(pid).put(tid).put(start).put(size).put(file_offset);
  if (build_id.empty()) {
    writer.put(identity.major).put(identity.minor).put(identity.inode).put(identity.generation);
  } else {
    writer.put(static_cast<u8>(build_id.bytes().size())).put_zeros(3).put_bytes(build_id.padded());
  }
  writer.put(protection).put(flags).put_name(path).put_bytes(trailer);
  return finish_record(writer);
}

CommRecord CommRecord::decode(Bytes record, u64 offset) {
  auto reader = body_of(record, offset);
  return {reader.read<i32>("pid"), reader.read<i32>("tid"), (misc_of(record) & misc::kExec) != 0,
          reader.terminated_text("command name")};
}

Buffer CommRecord::encode(Bytes trailer) const {
  auto writer = begin_record(RecordType::comm, is_exec ? misc::kExec : 0);
  return finish_record(writer.put(pid).put(tid).put_name(name).put_bytes(trailer));
}

Buffer TaskRecord::encode(Bytes trailer) const {
  auto writer = begin_record(RecordType::fork, was_running ? misc::kExec : 0);
  writer.put(pid).put(parent_pid).put(tid).put(parent_tid).put(u64{0});
  return finish_record(writer.put_bytes(trailer));
}

TaskRecord TaskRecord::decode(Bytes record, u64 offset) {
  auto reader = body_of(record, offset);
  return {reader.read<i32>("pid"), reader.read<i32>("parent pid"), reader.read<i32>("tid"),
          reader.read<i32>("parent tid"), (misc_of(record) & misc::kExec) != 0};
}

KsymbolRecord KsymbolRecord::decode(Bytes record, u64 offset) {
  auto reader = body_of(record, offset);
  return {reader.read<u64>("address"), reader.read<u32>("length"), reader.read<u16>("kind"),
          reader.read<u16>("flags"), reader.terminated_text("symbol name")};
}

NamespacesRecord NamespacesRecord::decode(Bytes record, u64 offset) {
  auto reader = body_of(record, offset);
  return {reader.read<i32>("pid"), reader.read<i32>("tid"),
          reader.words(reader.read<u64>("namespace count"), "namespaces", 2)};
}

DeferredCallchainRecord DeferredCallchainRecord::decode(Bytes record, u64 offset) {
  auto reader = body_of(record, offset);
  return {reader.read<u64>("cookie"),
          reader.words(reader.read<u64>("callchain length"), "callchain")};
}

BuildIdRecord BuildIdRecord::decode(Bytes record, u64 offset) {
  auto reader = body_of(record, offset);
  const auto machine = reader.read<i32>("pid");
  const Bytes field = reader.take(24, "build ID");
  const bool is_sized = (misc_of(record) & misc::kBuildIdSize) != 0;
  return {cpu_mode(misc_of(record)), machine,
          sized_build_id(reader, field, is_sized ? load<u8>(&field[20]) : BuildId::kMaxSize),
          reader.terminated_text("file name")};
}

Buffer BuildIdRecord::encode() const {
  auto writer = begin_record(RecordType::build_id, static_cast<u16>(mode) | misc::kBuildIdSize);
  writer.put(machine).put_bytes(id.padded()).put(static_cast<u8>(id.bytes().size())).put_zeros(3);
  return finish_record(writer.put_name(path));
}

AttrRecord AttrRecord::decode(Bytes record, u64 offset, bool foreign) {
  auto reader = body_of(record, offset, foreign);
  AttrRecord decoded{Attr::decode(reader, foreign), {}};
  while (reader.remaining() >= 8) decoded.ids.push_back(reader.read<u64>("ID"));
  return decoded;
}

Buffer AttrRecord::encode() const {
  auto writer = begin_record(RecordType::attr);
  return finish_record(writer.put_bytes(attr.bytes()).put_bytes(std::as_bytes(std::span(ids))));
}

TimeConversion TimeConversion::decode(Bytes record, u64 offset) {
  auto reader = body_of(record, offset);
  TimeConversion conversion{reader.read<u64>("shift") & 63, reader.read<u64>("multiplier"),
                            reader.read<u64>("zero time")};
  if (reader.remaining() >= 18) {
    conversion.cycles = reader.read<u64>("cycles");
    conversion.mask = reader.read<u64>("mask");
    conversion.is_short = reader.take(2, "flags")[1] != std::byte{0};
  }
  return conversion;
}

u64 TimeConversion::to_time(u64 counter) const {
  if (is_short) counter = cycles + ((counter - cycles) & mask);
  const u64 low_bits = counter & ((u64{1} << shift) - 1);
  return zero + (counter >> shift) * multiplier + ((low_bits * multiplier) >> shift);
}

FieldWriter begin_record(RecordType type, u16 misc) {
  FieldWriter writer;
  writer.put(static_cast<u32>(type)).put(misc).put(u16{0});
  return writer;
}

Buffer finish_record(FieldWriter& writer) {
  Buffer record = writer.take();
  if (record.size() > kMaxRecordSize) throw std::length_error("a record would exceed 64 KiB");
  store(record.data() + 6, static_cast<u16>(record.size()));
  return record;
}

void check_record(RecordType type, Bytes record, u64 offset) {
  constexpr std::size_t kLongestPath = 16 * kKiB;  // Leaves room to write the map again as MMAP2.
  switch (type) {
    case RecordType::mmap:
    case RecordType::mmap2:
      if (MmapRecord::decode(record, offset).path.size() > kLongestPath) {
        throw DecodeError(offset, "a map's file name is over the limit of 16 KiB");
      }
      break;
    case RecordType::comm:
      CommRecord::decode(record, offset);
      break;
    case RecordType::fork:
    case RecordType::exit:
      TaskRecord::decode(record, offset);
      break;
    case RecordType::ksymbol:
      KsymbolRecord::decode(record, offset);
      break;
    case RecordType::namespaces:
      NamespacesRecord::decode(record, offset);
      break;
    case RecordType::callchain_deferred:
      DeferredCallchainRecord::decode(record, offset);
      break;
    case RecordType::build_id:
      BuildIdRecord::decode(record, offset);
      break;
    case RecordType::time_conv:
      TimeConversion::decode(record, offset);
      break;
    default:
      body_of(record, offset).take(record_format(type).least_body_size, "fields");
  }
}

std::size_t end_of_payload(RecordType type, Bytes record) {
  if (record.size() < 24) return 0;
  switch (type) {
    case RecordType::ksymbol:
      return align_up(24 + text_until_nul(record.subspan(24)).size() + 1, 8);
    case RecordType::bpf_event:
      return 24;
    case RecordType::text_poke:
      return align_up(u64{20} + load<u16>(&record[16]) + load<u16>(&record[18]), 8);
    default:
      return 0;
  }
}
}  // namespace pipex::formats
