#pragma once

#include <pipex/pipex.h>

#include "pipeline/io/services.h"
#include "pipeline/profile/profile.h"

namespace pipex {

struct Engine::State {
  explicit State(Options options);

  pipeline::MemoryBudget budget;
  pipeline::WorkerPool workers;
  pipeline::Messages::Print on_warning;
};

struct Profile::State {
  State(std::shared_ptr<Engine::State> of_engine, pipeline::Profile made)
      : engine(std::move(of_engine)),
        profile(std::move(made)),
        charge(engine->budget, pipeline::Owner::results, profile.memory_use()) {}

  std::shared_ptr<Engine::State> engine;
  pipeline::Profile profile;
  pipeline::Charge charge;
};

}  // namespace pipex
