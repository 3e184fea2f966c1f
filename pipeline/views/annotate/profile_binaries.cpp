#include "pipeline/views/annotate/profile_binaries.h"

#include <algorithm>

namespace pipex::pipeline {

formats::BuildId ProfileBinaries::build_id_of(u32 module) const {
  return formats::BuildId::from_hex(profile_.texts[profile_.modules[module].build_id])
      .value_or(formats::BuildId());
}

std::shared_ptr<Dso> ProfileBinaries::find(u32 module) {
  const std::string_view path = profile_.texts[profile_.modules[module].path];
  const formats::BuildId id = build_id_of(module);
  auto recorded = parts_.dsos.used_at(path);
  std::erase_if(recorded, [&](const auto& dso) { return parts_.finder.build_id(*dso) != id; });
  if (recorded.size() > 1 && id.empty()) return nullptr;
  if (!recorded.empty())
    return *std::ranges::max_element(
        recorded, {}, [this](const auto& dso) { return parts_.finder.open(*dso).file != nullptr; });
  if (profile_.texts[profile_.modules[module].name].starts_with('[')) return nullptr;
  // A pprof file gives a path and an ID, and no more.
  DsoOrigin origin;
  origin.path = path;
  origin.build_id = id;
  return parts_.dsos.intern(std::move(origin));
}

Dso* ProfileBinaries::dso_of(u32 module) {
  const auto [place, is_new] = known_.try_emplace(module);
  if (is_new) place->second = find(module);
  return place->second.get();
}

i64 ProfileBinaries::modified_at(u32 module) {
  Dso* dso = dso_of(module);
  const auto* file = dso != nullptr
                         ? dynamic_cast<const PooledFile*>(parts_.finder.open(*dso).file.get())
                         : nullptr;
  return file != nullptr ? file->state().modified_at_ns : 0;
}

}  // namespace pipex::pipeline
