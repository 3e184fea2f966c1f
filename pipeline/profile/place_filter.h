#pragma once

#include "pipeline/profile/selection.h"
#include "pipeline/symbols/locations.h"

namespace pipex::pipeline {

// Whether any of these frames is in the selection's DSOs and symbols.
inline bool is_in_selected_place(const Selection& selection, const Locations& locations,
                                 std::span<const Frame> frames) {
  return std::ranges::any_of(frames, [&](const Frame& frame) {
    const Location& location = locations[frame.location];
    const Module& module = locations.module_of(location);
    const auto has_function = [&](StringId name) {
      return selection.has_place(locations.text(module.name), locations.text(module.path),
                                 locations.text(name));
    };
    return has_function(location.function) ||
           (selection.looks_at_callers &&
            std::ranges::any_of(locations.sources_of(location), has_function,
                                &SourceFrame::function));
  });
}

}  // namespace pipex::pipeline
