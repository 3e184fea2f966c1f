#include "stages/build_id_lister.h"

#include <fmt/core.h>

#include "formats/text/escape.h"
#include "pipeline/binaries/dso.h"

namespace pipex::stages {
BuildIdLister::BuildIdLister(const Parts& parts, Listed listed, pipeline::Output& output)
    : parts_(parts),
      hits_only_(listed == Listed::hits),
      output_(output),
      uses_({parts.recording, parts.tasks}, [this](const auto&, const pipeline::Map& map, auto) {
        if (!map.dso->build_id.empty()) return note(map.dso->build_id, map.dso->path);
        if (map.dso->kind != pipeline::DsoKind::anonymous &&
            hit_without_id_.insert(map.dso->path).second)
          charge_.add(96 + map.dso->path.size());
      }) {}

void BuildIdLister::note(const formats::BuildId& id, const std::string& path) {
  bool& was_printed = printed_(id.hex() + ' ' + path);
  if (was_printed) return;
  was_printed = true;
  output_.write(fmt::format("{:<40} {}\n", id.hex(), formats::printable(path)));
}

void BuildIdLister::on_batch(const pipeline::Batch& batch) {
  for (const auto& event : batch.events) {
    if (event.is_sample() || event.type == formats::RecordType::callchain_deferred) {
      uses_.scan(event);
    } else if (event.type == formats::RecordType::build_id && !hits_only_) {
      const auto record = formats::BuildIdRecord::decode(event.bytes());
      note(record.id, std::string(record.path));
    } else if (event.is_map() && !hits_only_) {
      const auto origin = pipeline::describe_map(formats::MmapRecord::decode(event.bytes()),
                                                 pipeline::Machine::kHost);
      if (!origin.build_id.empty()) note(origin.build_id, origin.path);
    }
  }
  Stage::on_batch(batch);
}

void BuildIdLister::on_end() {
  const bool has_no_ids = printed_.empty();
  if (has_no_ids && !hit_without_id_.empty())
    parts_.messages.warn("the recording has no build IDs; `pipex inject -B` adds them");
  for (const auto& path : hit_without_id_) {
    if (hits_only_ || has_no_ids) note({}, path);
  }
  Stage::on_end();
}
}  // namespace pipex::stages
