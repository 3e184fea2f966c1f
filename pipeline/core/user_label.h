#pragma once

#include <string>
#include <vector>

namespace pipex::pipeline {

// What the user says of all samples, such as their host or version.
struct UserLabel {
  std::string key, value;
};
using UserLabels = std::vector<UserLabel>;

}  // namespace pipex::pipeline
