#pragma once

#include "pipeline/stage.h"
#include "pipeline/symbols/dso_cache.h"

namespace pipex::stages {

// Lets the DSO cache forget, between rounds, the files that no map refers to any more.
class DsoSweeper final : public pipeline::Stage {
 public:
  explicit DsoSweeper(pipeline::DsoCache& dsos) : dsos_(dsos) {}
  pipeline::Contract contract() const override { return {.name = "the DSO sweeper"}; }
  void on_round() override {
    Stage::on_round();
    dsos_.end_round();
  }

 private:
  pipeline::DsoCache& dsos_;
};

}  // namespace pipex::stages
