#pragma once
#include <set>

#include "pipeline/io/output.h"
#include "pipeline/processes/first_uses.h"
#include "pipeline/stage.h"

namespace pipex::stages {
// Prints "ID path" once for each DSO whose ID the recording has. With `hits_only` it prints the
// DSOs that samples hit instead, and for a recording with no IDs at all it does so too, as perf
// does.
class BuildIdLister final : public pipeline::Stage {
 public:
  BuildIdLister(pipeline::Session& session, bool hits_only, pipeline::Output& output);
  void on_batch(const pipeline::Batch& batch) override;
  void on_end() override;

 private:
  void note(const formats::BuildId& id, const std::string& path);

  pipeline::Session& session_;
  bool hits_only_;
  pipeline::Output& output_;
  pipeline::FirstUses uses_;
  std::set<std::pair<std::string, formats::BuildId>> printed_;
  std::set<std::string> hit_without_id_;
};
}  // namespace pipex::stages
