#pragma once

#include <string>
#include <vector>

namespace pipex::pipeline {

// A label that the user attaches to all samples, such as their host or version.
struct UserLabel {
  std::string key, value;
};
using UserLabels = std::vector<UserLabel>;

}  // namespace pipex::pipeline
