#pragma once

#include "pipeline/profile/files/profile_file.h"
#include "pipeline/store/stack_dictionary.h"
#include "pipeline/store/window_sums.h"

namespace pipex::pipeline {

// Makes profiles of the windows that a filter selects: one of all, or one for each host.
class StoreReader {
 public:
  using Holds = FileFormat::Holds;
  static constexpr FileFormat kFormat{
      "ClickHouse database",
      nullptr,
      nullptr,
      {Holds::counts, Holds::modules, Holds::lines, Holds::labels, Holds::losses}};

  struct Options {
    WindowFilter filter;
    WindowSums::WantsKey wants_key;  // Of the labels that the profiles must have.
    bool splits_hosts = false;
  };

  // Throws std::runtime_error, as `read` does.
  StoreReader(const StoreUrl& url, const Options& options, MemoryBudget& budget);

  // Without `splits_hosts`, returns a single empty name.
  std::vector<std::string> hosts() const;
  ProfileFile read(const std::string& host, ImportOptions options, Messages& messages);

 private:
  void add_section(const WindowSums::Section& section, StackImporter& importer);
  // Returns whether the profile was renumbered.
  bool add_stack(const schema::Stack& stack, const WindowSums::Sum& sum, u32 event,
                 StackImporter& importer);
  bool is_selected(const schema::Stack& stack, std::vector<SampleLabel> labels) const;

  Options options_;
  MemoryBudget& budget_;
  StoreConnection connection_;
  std::optional<WindowSums> sums_;
  std::map<std::string, std::vector<WindowSums::Section>> sections_;  // By host.
  StackDictionary dictionary_{connection_, budget_};
  std::vector<FrameId> frame_ids_;  // In the profile, by the dictionary's frames.
};

}  // namespace pipex::pipeline
