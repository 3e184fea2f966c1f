#pragma once

#include "formats/text/pattern.h"

namespace pipex::pipeline {

// How stacks are changed before a view sees them. The steps apply in this order.
struct Reshaping {
  formats::Pattern focus = {}, ignore = {};  // They keep or drop whole samples.
  bool hides_kernel_of_waits = false;        // See `without_kernel_frames_of_wait`.
  formats::Pattern root = {};
  formats::Pattern hide = {}, show = {};  // If `show` is set, what it does not match is hidden.
  formats::Pattern cut = {};              // What a matching frame calls is hidden.
  bool hides_unnamed = false;
  bool collapses_recursion = false;
  bool shortens_names = false;  // Patterns then match either form of a name.

  bool needs_stacks() const {
    return !focus.empty() || !ignore.empty() || !root.empty() || !hide.empty() || !show.empty() ||
           !cut.empty() || hides_kernel_of_waits;
  }
  bool any() const {
    return needs_stacks() || hides_unnamed || collapses_recursion || shortens_names;
  }
};

}  // namespace pipex::pipeline
