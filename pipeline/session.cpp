#include "pipeline/session.h"

namespace pipex::pipeline {
Session::Session(MemoryBudget& shared_budget, Messages& shared_messages, SymbolOptions options)
    : budget(shared_budget),
      messages(shared_messages),
      symbol_options(std::move(options)),
      recording(budget),
      finder(symbol_options, recording, budget, messages),
      dsos(budget),
      dso_reader(symbol_options, recording, {budget, scratch}, messages, finder, dsos),
      machines(budget),
      locations({recording, budget, messages, dsos, symbol_options}, dso_reader, input_epoch),
      unwind_rules(budget, dso_reader) {}

Machine& Session::guest_of(const formats::SampleId& id) {
  if (const auto named = recording.guest_of(id.id)) return machines.guest(*named);
  return machines.guest_run_by(id.pid);
}

Machine& Session::machine_of_record(const Event& record) {
  const auto named =
      recording.has_guest_ids() ? recording.guest_of(recording.sample_id(record).id) : std::nullopt;
  if (named) return machines.guest(*named);
  if (!record.is_map() || !formats::is_guest(record.mode())) return machines.host();
  const i32 pid = formats::MmapRecord::decode(record.bytes()).pid;
  if (record.mode() == CpuMode::guest_kernel)
    return machines.guest(std::max(pid, Machine::kDefaultGuest));
  // `perf inject -B` gives some of the host's maps the mode of a guest's.
  return machines.has_guests() ? machines.guest_run_by(pid) : machines.host();
}

CpuMode Session::mode_of_address(const Event& sample, const AddressSpace& user_maps, u64 address) {
  const bool is_guest = formats::is_guest(sample.mode());
  const CpuMode kernel = is_guest ? CpuMode::guest_kernel : CpuMode::kernel;
  const bool is_in_kernel =
      user_maps.find(address) == nullptr &&
      (address >> 63 != 0 ||
       (address != 0 &&
        machine_of(sample, kernel).kernel_space_of(address).find(address) != nullptr));
  return is_in_kernel ? kernel : is_guest ? CpuMode::guest_user : CpuMode::user;
}

std::shared_ptr<Dso> Session::dso_of(const Event& record, const formats::MmapRecord& map) {
  auto dso = dsos.intern(describe_map(map, machine_of_record(record).id()));
  if (dso->kind == DsoKind::file && (map.protection & formats::MmapRecord::kExecute) != 0 &&
      !dso->found) {
    dso->pid = map.pid;
    dso->start = map.start;
    dso->size = map.size;
    dso->file_offset = map.file_offset;
  }
  return dso;
}

std::string Session::trace_text(const Event& sample) {
  const formats::Attr& attr = recording.events()[sample.attr].attr;
  if (attr.get(formats::Attr::kType) != formats::Attr::kTracepoint ||
      !attr.samples(formats::field::kRaw))
    return "";
  if (recording.tracepoints() == nullptr) return "[no format]";
  return recording.tracepoints()->describe(
      attr.get(formats::Attr::kConfig), recording.layout(sample).tail(sample.bytes()).raw,
      [this](u64& address) {
        const Location& location = locations[locations.of_kernel(machines.host(), address)];
        address -= location.function_offset;
        return std::string(locations.text(location.function));
      });
}

void Session::end_round() {
  dsos.end_round();
  budget.settle();
}

void Session::release_caches() {
  locations.clear();
  unwind_rules.clear();
  // Results need at most as much again to be sorted and written.
  budget.make_room(budget.used(Owner::results) + budget.usable() / 8);
}
}  // namespace pipex::pipeline
