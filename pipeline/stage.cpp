#include "pipeline/stage.h"

#include <fmt/core.h>

#include <stdexcept>

namespace pipex::pipeline {

void Chain::append(std::unique_ptr<Stage> stage) {
  using enum Contract::Tracking;
  const Contract contract = stage->contract();
  if (contract.tracking == needed && !is_tracked_)
    throw std::logic_error(fmt::format("the {} must follow a process tracker", contract.name));
  is_tracked_ = contract.tracking == provided || (is_tracked_ && contract.tracking != invalidated);
  Stage& last = stages_.empty() ? head_ : *stages_.back();
  last.next_ = stages_.emplace_back(std::move(stage)).get();
}

std::vector<std::string_view> Chain::names() const {
  std::vector<std::string_view> names;
  names.reserve(stages_.size());
  for (const auto& stage : stages_) names.push_back(stage->contract().name);
  return names;
}

}  // namespace pipex::pipeline
