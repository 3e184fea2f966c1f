#include "stages/process_tracker.h"

#include <algorithm>

#include "pipeline/io/this_machine.h"

namespace pipex::stages {
using formats::MmapRecord;
using formats::RecordType;
using pipeline::DsoKind;

namespace {
std::optional<pipeline::Change> change_by(const pipeline::Event& event) {
  using enum pipeline::Change::Kind;
  switch (event.type) {
    case RecordType::mmap:
    case RecordType::mmap2:
    case RecordType::comm:
    case RecordType::fork:
    case RecordType::exit:
    case RecordType::namespaces:
      return {{tasks, formats::load<i32>(event.data + formats::kRecordHeaderSize)}};
    case RecordType::ksymbol:
      return {{tasks}};
    case RecordType::build_id:
      return {{files}};
    default:
      return std::nullopt;
  }
}

}  // namespace

void ProcessTracker::on_batch(const pipeline::Batch& batch) {
  for (auto rest = batch.events; !rest.empty();) {
    auto count = static_cast<std::size_t>(
        std::ranges::find_if(rest,
                             [](const pipeline::Event& event) { return !event.is_sample(); }) -
        rest.begin());
    if (count == 0) apply(rest[count++]);
    Stage::on_batch({rest.first(count)});
    rest = rest.subspan(count);
  }
}

void ProcessTracker::on_round() {
  Stage::on_round();
  parts_.dsos.end_round();
}

void ProcessTracker::apply(const pipeline::Event& event) {
  const auto change = change_by(event);
  if (!change) return;
  Stage::before_change(*change);
  auto lock = parts_.budget.lock_evictable();
  switch (event.type) {
    case RecordType::mmap:
    case RecordType::mmap2:
      return add_map(event, lock);
    case RecordType::comm:
      return parts_.tasks.machine_of_record(event).rename(
          formats::CommRecord::decode(event.bytes()), event.time);
    case RecordType::fork:
      return parts_.tasks.machine_of_record(event).fork(formats::TaskRecord::decode(event.bytes()),
                                                        event.time);
    case RecordType::exit:
      return parts_.tasks.machine_of_record(event).exit(formats::TaskRecord::decode(event.bytes()),
                                                        event.time);
    case RecordType::ksymbol:
      return change_kernel_symbol(event);
    case RecordType::namespaces:
      return note_namespaces(event);
    case RecordType::build_id:
      return parts_.dsos.bind_build_id(formats::BuildIdRecord::decode(event.bytes()));
    default:
      return;
  }
}

void ProcessTracker::add_map(const pipeline::Event& event, pipeline::MemoryBudget::Lock& lock) {
  const auto record = MmapRecord::decode(event.bytes());
  pipeline::Machine& machine = parts_.tasks.machine_of_record(event);
  const pipeline::MapTime time = parts_.finder.time_of(record, event.time);
  pipeline::Map map{record.start,       saturating_add(record.start, record.size),
                    record.file_offset, parts_.dsos.of_map(record, machine.id(), time),
                    record.protection,  record.flags};
  if (formats::is_kernel(record.mode)) {
    map.file_offset = map.start;
    if (map.dso->kind != DsoKind::kernel) return machine.kernel.modules.insert(std::move(map));
    if (map.start == 0 && map.end == 0)
      map.end = ~u64{0};  // The recorder could not see the addresses.
    if (preloads_kernel_ && record.mode == formats::CpuMode::kernel)
      parts_.preloader.preload(*map.dso);
    machine.kernel.image.clear();
    return machine.kernel.image.insert(std::move(map));
  }
  pipeline::Process& process = *machine.thread(record.pid, record.tid).process;
  if (const auto member =
          map.is_code() ? parts_.finder.zip_member_at(*map.dso, map.file_offset) : std::nullopt) {
    pipeline::DsoOrigin origin = pipeline::describe_map(record, machine.id());
    origin.member = *member;
    origin.mapped = time;
    map.dso = parts_.dsos.intern(std::move(origin));
    map.file_offset -= member->offset;
  }
  if (!map.dso->was_mapped) process.own_dso_bytes += map.dso->charge.bytes();
  map.dso->was_mapped = true;
  if (map.dso->kind == DsoKind::vdso) map.file_offset = 0;
  if (process.in_other_mount_namespace && !map.dso->in_other_mount_namespace) {
    lock.unlock();  // The workers need it to finish their batches.
    Stage::before_change({pipeline::Change::Kind::files});
    lock.lock();
    map.dso->set_in_other_mount_namespace();
    if (!map.dso->found) map.dso->serial = parts_.dsos.new_serial();
  }
  if (record.announces_jitdump()) process.add_jitdump(map.dso->path);
  process.has_jitted_files = process.has_jitted_files || map.dso->is_jitted_file();
  // A runtime that changes the protection of its code does not replace the functions in it.
  std::vector<pipeline::Map> jitted;
  for (const pipeline::Map* old = process.has_jitted_files && map.dso->kind == DsoKind::anonymous
                                      ? process.maps.at_or_after(map.start)
                                      : nullptr;
       old != nullptr && old->start < map.end; old = process.maps.at_or_after(old->end)) {
    if (old->dso->is_jitted_file()) jitted.push_back(*old);
  }
  process.maps.insert(std::move(map));
  for (pipeline::Map& function : jitted) process.maps.insert(std::move(function));
}

void ProcessTracker::change_kernel_symbol(const pipeline::Event& event) {
  const auto symbol = formats::KsymbolRecord::decode(event.bytes());
  pipeline::Machine& machine = parts_.tasks.machine_of_record(event);
  const u64 end = saturating_add(symbol.address, symbol.size);
  if (symbol.is_removal()) return machine.kernel.modules.erase(symbol.address, end);
  pipeline::DsoOrigin origin;
  origin.kind = DsoKind::kernel_symbol;
  origin.machine = machine.id();
  origin.path = symbol.name;
  origin.start = symbol.address;
  // Marked as announced, since the next reader learns of this map from the KSYMBOL record itself.
  machine.kernel.modules.insert({.start = symbol.address,
                                 .end = end,
                                 .file_offset = symbol.address,
                                 .dso = parts_.dsos.intern(std::move(origin)),
                                 .protection = MmapRecord::kExecute,
                                 .announced = true});
}

void ProcessTracker::note_namespaces(const pipeline::Event& event) {
  const auto record = formats::NamespacesRecord::decode(event.bytes());
  const std::size_t inode_at = 2 * formats::NamespacesRecord::kMount + 1;
  if (record.links.size() <= inode_at || record.links[inode_at] == 0 ||
      parts_.finder.host().is_another())
    return;
  parts_.tasks.machine_of_record(event)
      .thread(record.pid, record.tid)
      .process->in_other_mount_namespace =
      !pipeline::is_our_mount_namespace(record.links[inode_at]);
}
}  // namespace pipex::stages
