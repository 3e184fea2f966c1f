#include "pipeline/tables/short_functions.h"

#include <set>

#include "formats/text/runtime_names.h"
#include "formats/text/short_name.h"
#include "pipeline/profile/call_tree.h"
#include "pipeline/symbols/generated_code.h"

namespace pipex::pipeline {

ShortFunctions::ShortFunctions(const Profile& profile) : numbers_(profile.frames.size()) {
  std::set<std::string_view> generated;        // The modules of generated code that have names.
  InternTable<std::array<u32, 2>> in_modules;  // Each module and function.
  for (FrameId id = 1; id < numbers_.size(); ++id) {
    in_modules.intern({profile.frames[id].module, profile.frames[id].function});
    const std::string_view module = profile.texts[profile.module_of(profile.frames[id]).name];
    if (profile.has_name(id) && GeneratedCode::pid_of_module(module)) generated.insert(module);
  }
  for (FrameId id = 1; id < numbers_.size(); ++id) {
    const ProfileFrame frame = profile.frames[id];
    const ProfileModule& module = profile.module_of(frame);
    std::string whole = frame_name(profile, frame);
    // A part joins its function only if that is there, since Go's `main.cold` is no part of `main`.
    if (const auto base = formats::without_clone_suffix(whole); base.size() < whole.size()) {
      const auto function = profile.texts.find(base);
      if (function && in_modules.find({frame.module, *function})) whole.resize(base.size());
    }
    const std::string name = profile.has_name(id) ? formats::short_name(whole) : whole;
    const std::string_view module_name = frame.module == 0 ? "" : profile.texts[module.name];
    const bool is_generated = generated.contains(module_name);
    const bool is_of_runtime =
        is_generated ? formats::is_runtime_stub(name)
                     : !generated.empty() && !formats::managed_runtime_of(module_name).empty();
    const bool is_own =
        profile.has_name(id) && !is_of_runtime && !formats::is_kernel(frame.mode) &&
        formats::is_own_code(name, frame.module == 0 ? "" : profile.texts[module.path]);
    numbers_[id] =
        keys_.intern({names_.intern(name),
                      names_.intern(is_generated && generated.size() > 1 ? "[JIT]" : module_name)},
                     {is_own, is_of_runtime});
  }
}

}  // namespace pipex::pipeline
