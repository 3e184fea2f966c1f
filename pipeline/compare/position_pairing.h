#pragma once

#include <map>
#include <span>

#include "formats/text/stable_name.h"
#include "pipeline/compare/name_use.h"

namespace pipex::pipeline {

using Position = formats::StableName::Position;
// On each side, the number of each position that is a function of its own, from one.
using PositionNumbers = std::array<std::map<Position, u32>, 2>;

// Pairs functions that share a name and a file, such as anonymous ones, though their lines or
// directories have changed. Where it is not clear which is which, none gets a number and all count
// as one: that may hide a shift between them, but raises no false alarm. Numbered closures then
// keep their numbers instead.
PositionNumbers pair_positions(const std::map<Position, NameUse>& uses);

}  // namespace pipex::pipeline
