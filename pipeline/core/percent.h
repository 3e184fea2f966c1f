#pragma once

#include "formats/bytes.h"

namespace pipex::pipeline {

constexpr double percent_of(u64 part, u64 whole) {
  return whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace pipex::pipeline
