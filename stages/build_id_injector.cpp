#include "stages/build_id_injector.h"

#include <fmt/core.h>

namespace pipex::stages {
using formats::CpuMode;
using formats::RecordType;
using pipeline::DsoKind;

BuildIdInjector::BuildIdInjector(const Parts& parts, Options options)
    : parts_(parts),
      options_(std::move(options)),
      follows_uses_(needs_processes(options_)),
      uses_({parts.recording, parts.tasks},
            [this](const auto& user, const auto& map, CpuMode mode) {
              on_first_use(user, map, mode);
            }),
      out_(parts.budget) {
  without_cache_.symfs = parts.finder.options().symfs;
  if (!options_.archive.empty())
    archive_.emplace(pipeline::Archive::Parts{parts.finder, parts.budget, parts.messages},
                     options_.archive);
}

bool BuildIdInjector::needs_processes(const Options& options) {
  return options.mode == Mode::records_on_use || options.mode == Mode::maps_on_use ||
         !options.archive.empty();
}

void BuildIdInjector::on_batch(const pipeline::Batch& batch) {
  unsent_ = batch.events;
  for (const auto& event : batch.events) {
    if (event.is_sample() || event.type == RecordType::callchain_deferred) {
      if (follows_uses_) uses_.scan(event);
      if (archive_ && event.is_sample()) archive_generated_code(event);
    } else if (event.is_map()) {
      send_before(event);
      unsent_ = unsent_.subspan(1);
      take_map(event);
      out_.send(*this);
    } else if (event.type == RecordType::build_id) {
      const auto record = formats::BuildIdRecord::decode(event.bytes());
      written_ids_(record.path, record.machine) = record.id;
      parts_.dsos.bind_build_id(record);
    } else if (event.type == RecordType::auxtrace_info || event.type == RecordType::auxtrace) {
      // pipex does not decode AUX traces, so it must assume that they use every map.
      if (options_.mode == Mode::maps_on_use) options_.mode = Mode::maps_for_all;
      if (options_.mode == Mode::records_on_use) options_.mode = Mode::records_for_all;
    }
  }
  Stage::on_batch({unsent_});
}

void BuildIdInjector::use_archive(const std::function<void(pipeline::Archive&)>& use) {
  try {
    if (archive_) use(*archive_);
  } catch (const std::system_error& error) {
    if (!options_.is_archive_optional) throw;
    parts_.messages.warn(fmt::format("no more binaries are copied to {}: {}", options_.archive,
                                     error.code().message()));
    archive_.reset();
  }
}

void BuildIdInjector::archive_generated_code(const pipeline::Event& event) {
  const pipeline::Thread& thread = parts_.tasks.thread_of(event);
  const pipeline::Process& process = *thread.process;
  const std::pair state(thread.serial, process.maps.stamp());
  if (last_archived_ == state) return;
  last_archived_ = state;
  use_archive([&](pipeline::Archive& archive) {
    for (const pipeline::JitSource* at = process.jit.get(); at != nullptr; at = at->parent.get()) {
      if (!at->dump_path.empty()) archive.add_generated_code(jit_files_, at->writer, at->dump_path);
      if (!process.maps.generated_code().empty() || jit_files_.may_have_perf_map(at->writer->pid))
        archive.add_generated_code(jit_files_, at->writer, "");
    }
  });
}

void BuildIdInjector::on_end() {
  use_archive([this](pipeline::Archive& archive) { archive.finish(jit_files_); });
  Stage::on_end();
}

void BuildIdInjector::send_before(const pipeline::Event& event) {
  const auto count = static_cast<std::size_t>(&event - unsent_.data());
  Stage::on_batch({unsent_.first(count)});
  unsent_ = unsent_.subspan(count);
}

std::shared_ptr<pipeline::Dso> BuildIdInjector::dso_of(const pipeline::Event& event,
                                                       const formats::MmapRecord& map) {
  return parts_.dsos.of_map(map, parts_.tasks.machine_of_record(event).id(),
                            parts_.finder.time_of(map, event.time));
}

void BuildIdInjector::take_map(const pipeline::Event& event) {
  auto map = formats::MmapRecord::decode(event.bytes());
  // Nothing ever hits the map that announces a jitdump.
  if (options_.mode == Mode::maps_on_use && !map.announces_jitdump()) return;
  if (options_.mode == Mode::records_for_all) write_id_record(*dso_of(event, map));
  if (options_.mode == Mode::maps_for_all) {
    const auto dso = dso_of(event, map);
    const formats::BuildId id = id_of(*dso);
    const std::string path = is_replaced(*dso) ? path_of(*dso) : std::string(map.path);
    if ((!id.empty() && id != map.build_id) || path != map.path) {
      std::tie(map.build_id, map.path) = std::tie(id, path);
      out_.make(map.encode(event.bytes().last(parts_.recording.layout(event).trailer_size())),
                event);
      return;
    }
  }
  out_.pass(event);
}

void BuildIdInjector::on_first_use(const pipeline::Event& user, const pipeline::Map& map,
                                   CpuMode mode) {
  use_archive([&map](pipeline::Archive& archive) { archive.add(*map.dso); });
  send_before(user);
  if (options_.mode == Mode::records_on_use) write_id_record(*map.dso);
  if (options_.mode == Mode::maps_on_use) write_map(user, map, mode);
  out_.send(*this);
}

void BuildIdInjector::write_map(const pipeline::Event& user, const pipeline::Map& map,
                                CpuMode mode) {
  pipeline::Dso& dso = *map.dso;
  const auto id = parts_.recording.sample_id(user);
  const std::string path = path_of(dso) + dso.reference_symbol;
  formats::MmapRecord record{mode,
                             id.pid,
                             id.tid,
                             map.start,
                             map.end - map.start,
                             map.file_offset + dso.member.offset,
                             dso.identity,
                             id_of(dso),
                             map.protection,
                             map.flags,
                             path};
  if (formats::is_kernel(mode)) {
    record.pid = dso.machine;
    record.tid = 0;
    record.file_offset = dso.reference_address;
  }
  pipeline::Event& made =
      out_.make(record.encode(parts_.recording.layout(user).encode_trailer(id)), user);
  made.unwound = false;
}

void BuildIdInjector::write_id_record(pipeline::Dso& dso) {
  // Given an ID for the vdso, perf would look for it only in its cache.
  const formats::BuildId id = dso.kind == DsoKind::vdso ? formats::BuildId() : id_of(dso);
  const std::string path = path_of(dso);
  if (id.empty()) return;
  formats::BuildId& written = written_ids_(path, dso.machine);
  if (written.matches(id)) return;
  written = id;
  const bool is_host = dso.machine == pipeline::Machine::kHost;
  const CpuMode kernel = is_host ? CpuMode::kernel : CpuMode::guest_kernel;
  const CpuMode user = is_host ? CpuMode::user : CpuMode::guest_user;
  out_.make(
      formats::BuildIdRecord{dso.is_in_kernel() ? kernel : user, dso.machine, id, path}.encode());
}

formats::BuildId BuildIdInjector::id_of(pipeline::Dso& dso) {
  if (const auto known = options_.known_ids.find(dso.path); known != options_.known_ids.end())
    return known->second;
  if (is_replaced(dso)) return {};
  return options_.reads_files ? parts_.finder.build_id(dso) : dso.build_id;
}

bool BuildIdInjector::is_replaced(pipeline::Dso& dso) {
  return !options_.known_ids.contains(dso.path) && parts_.finder.has_id_of_later_version(dso);
}

// Marks a replaced file as deleted, so that no reader gives it the build ID recorded for its path,
// which belongs to the newer file.
std::string BuildIdInjector::path_of(pipeline::Dso& dso) {
  return dso.was_deleted || is_replaced(dso) ? dso.path + " (deleted)" : dso.path;
}
}  // namespace pipex::stages
