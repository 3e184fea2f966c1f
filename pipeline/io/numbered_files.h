#pragma once

#include <string>

#include "formats/bytes.h"

namespace pipex::pipeline {

// In `name`, "%n" stands for a number of at least six digits.
std::string numbered_path(const std::string& name, u64 number);
// One more than the highest number that a file of that name has, or zero.
u64 first_free_number(const std::string& name);

}  // namespace pipex::pipeline
