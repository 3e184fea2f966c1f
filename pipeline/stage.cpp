#include "pipeline/stage.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace pipex::pipeline {

void Chain::append(std::unique_ptr<Stage> stage) {
  const Contract contract = stage->contract();
  if (contract.needs > flow_) {
    throw std::logic_error(
        fmt::format("{} needs {} before it{}", contract.name,
                    flow_ == Flow::records ? "a process tracker" : "a symbolizer",
                    lowered_by_.empty() ? "" : fmt::format(", and after {}", lowered_by_)));
  }
  if (contract.gives_at_most < flow_) lowered_by_ = contract.name;
  flow_ = std::clamp(flow_, contract.gives_at_least, contract.gives_at_most);
  Stage& last = stages_.empty() ? head_ : *stages_.back();
  last.next_ = stages_.emplace_back(std::move(stage)).get();
}

}  // namespace pipex::pipeline
