#include "pipeline/profile/generated_names.h"

#include "pipeline/profile/profile_copier.h"

namespace pipex::pipeline {
namespace {
using RevisedFrames = boost::unordered_flat_map<FrameId, ProfileFrame>;

RevisedFrames revised_frames(Profile& profile, const GeneratedCode& generated,
                             SymbolProblems& problems, Details details) {
  struct Source {
    const GeneratedCode::Hit* hit = nullptr;
    bool is_disproved = false;
  };
  boost::unordered_flat_map<u32, Source> sources;  // By module.
  for (u32 module = 1; module < profile.modules.size(); ++module) {
    if (const auto pid =
            GeneratedCode::pid_of_module(profile.texts[profile.modules[module].name])) {
      const GeneratedCode::Hit* hit = generated.hit_of(*pid);
      sources[module] = {hit, hit != nullptr && generated.is_disproved(*hit)};
    }
  }
  RevisedFrames revised;
  for (FrameId id = 1; !sources.empty() && id < profile.frames.size(); ++id) {
    const ProfileFrame old = profile.frames[id];
    const auto source = sources.find(old.module);
    if (source == sources.end()) continue;
    const auto [hit, is_disproved] = source->second;
    if (!is_disproved && (old.function != 0 || old.offset == 0)) continue;
    ProfileFrame frame{.offset = old.offset != 0 ? old.offset : profile.frames.address_of(id),
                       .module = old.module,
                       .mode = old.mode};
    const JitFunction* function =
        hit != nullptr && !is_disproved ? generated.look_again(*hit, frame.offset) : nullptr;
    if (function != nullptr && !generated.is_disproved(*hit)) {
      frame.function = profile.texts.intern(generated.shown_name(*function));
      frame.function_start = static_cast<u32>(function->start);
      if (details.has(Detail::lines)) frame.line = static_cast<u32>(frame.offset - function->start);
    } else if (is_disproved) {
      problems.note_unnamed_code(hit->writer->pid, JitFiles::kOfLaterProcess);
    } else if (hit != nullptr && hit->with_gaps && !hit->with_gaps->has_any_file()) {
      problems.note_unnamed_code(hit->writer->pid, hit->with_gaps->problem());
    }
    if (!details.has(Detail::addresses) && (frame.function != 0 || details.has(Detail::names_only)))
      frame.offset = 0;
    if (frame.function != old.function || frame.offset != old.offset) revised[id] = frame;
  }
  return revised;
}
}  // namespace

std::optional<std::vector<u32>> revise_generated_names(Profile& profile,
                                                       const GeneratedCode& generated,
                                                       SymbolProblems& problems, Details details) {
  const RevisedFrames revised = revised_frames(profile, generated, problems, details);
  if (revised.empty()) return std::nullopt;
  return change_frames(profile, [&revised](FrameId id, ProfileFrame& frame) {
    if (const auto found = revised.find(id); found != revised.end()) frame = found->second;
    return true;
  });
}

}  // namespace pipex::pipeline
