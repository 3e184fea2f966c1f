#pragma once

#include <map>
#include <string_view>

#include "pipeline/compare/name_use.h"

namespace pipex::pipeline {

// Among names that only one side has, finds those that stand for the same function: one side shows
// its parameters, or its namespace or class has changed. Maps each to the name that it joins.
std::map<std::string_view, std::string_view> find_renames(
    const std::map<std::string_view, NameUse>& uses);

}  // namespace pipex::pipeline
