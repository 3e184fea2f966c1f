#pragma once
#include <map>

#include "pipeline/core/messages.h"

namespace pipex::pipeline {
// Why files lack one kind of thing, gathered for one short warning rather than a flood.
class Problems {
 public:
  // The first reason for a path stands.
  void note(const std::string& path, const std::string& reason);
  void warn(Messages& messages, std::string_view missing) const;

 private:
  std::map<std::string, std::string> reasons_;  // By path.
};
}  // namespace pipex::pipeline
