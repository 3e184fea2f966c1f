#pragma once

#include <mutex>

#include "pipeline/symbols/location_maker.h"

namespace pipex::pipeline {

// Turns addresses into locations, and resolves each DSO and offset once. It is only a cache: when
// its table outgrows its quota it starts another, and results must not depend on that.
class Locations {
 public:
  struct FunctionPlace {
    std::string name;  // Empty if there is none.
    u32 offset = 0;
  };

  Locations(const LocationMaker::Parts& parts, MemoryBudget& budget);

  // Gives the frames those locations that are known already. Any threads may do so at once.
  void find_known(SampleBatch& batch) const;
  // Then gives them the others. It takes batches in order, since generated code changes with time.
  // It gives up and returns false if the batch can be split and has too many new names.
  bool resolve_rest(SampleBatch& batch);

  // For a single address outside generated code. Safe from any thread.
  FunctionPlace function_at(const SampledThread& thread, u64 address, CpuMode mode);

  // Frees the table, once the batches that use it have gone.
  void start_new_table();

 private:
  std::shared_ptr<LocationTable> current_table() const;
  bool resolve_in_files(SampleBatch& batch);
  void resolve_in_generated_code(SampleBatch& batch);

  LocationMaker::Parts parts_;
  MemoryBudget& budget_;
  mutable std::mutex table_mutex_;  // For reading the pointer without the budget's lock.
  std::shared_ptr<LocationTable> table_;
};

}  // namespace pipex::pipeline
