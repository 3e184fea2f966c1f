#pragma once

#include <map>
#include <string_view>

#include "pipeline/compare/name_use.h"

namespace pipex::pipeline {

// Finds the names, each of one side alone, that stand for the same function: one side shows its
// parameters, or its namespace or class has changed. Maps each such name to the one that it joins.
std::map<std::string_view, std::string_view> find_renames(
    const std::map<std::string_view, NameUse>& uses);

}  // namespace pipex::pipeline
