#pragma once

#include "pipeline/tables/rows.h"

namespace pipex::pipeline {

// The call graphs under the rows of one section. No tree is built: the stacks of a row are split
// frame by frame, and only as far as branches stay over the threshold. Threads may split those of
// different rows at once.
class CallPaths {
 public:
  // The part of a stack that is still to be split.
  struct Path {
    StackId node;  // Callees first: the next node. Callers first: the last that was looked up.
    u32 ahead;     // Callers first: how many nodes, down to `node`, are still to come.
    FrameId next;  // The class of the next frame, once it is looked up.
    u32 entry;
  };
  struct Branch {
    std::span<Path> paths;
    Weight weight;
  };
  // A stretch of frames that all paths of a branch share, and what follows it.
  struct Node {
    std::vector<FrameId> frames;
    Weight own;
    std::vector<Branch> branches;  // Over the threshold, heaviest first.
  };

  // Stacks are gathered for about `most_paths` at a time.
  CallPaths(const Profile& profile, const ReportOptions& options, const Rows& rows,
            std::size_t most_paths, WorkerPool& workers);

  bool has_graph(u32 row) const { return has_graph_[row]; }
  // Does not need the rows' sort order, so they can be sorted concurrently.
  void gather_all_if_they_fit();
  // Gathers the stacks of the first of these rows, and returns for how many it did.
  std::size_t gather_first(std::span<const u32> rows);

  // The branches that the graph of a gathered row starts with, and the weight of all its stacks.
  // Both consume the paths, so call them once for each row or branch.
  std::pair<std::vector<Branch>, Weight> roots_of(u32 row) const;
  Node descend(const Branch& branch) const;

  FrameId class_of(FrameId frame) const { return classes_.of(frame); }
  std::string name_of(FrameId frame) const;

 private:
  struct Ancestry {
    u32 depth = 0;
    StackId jump = 0;  // Further up than the caller, so that any ancestor is a few steps away.
  };

  void gather(std::span<const u32> rows);
  void look_ahead(Path& path) const;
  StackId take_next_node(Path& path) const;
  std::vector<Branch> split(std::span<Path> paths, Weight& ended) const;
  std::vector<Branch> heavy_of(std::vector<Branch> branches, const Weight& whole) const;

  const Profile& profile_;
  const CallGraphOptions& options_;
  const Rows& rows_;
  std::size_t most_paths_;
  WorkerPool& workers_;
  std::optional<FrameClasses> own_classes_;
  const FrameClasses& classes_;
  std::vector<Ancestry> ancestry_;
  std::vector<bool> has_graph_;
  bool has_gathered_all_ = false;
  boost::unordered_flat_map<u32, u32> numbers_;  // Of the rows that are gathered.
  std::vector<std::size_t> starts_, ends_;       // In `paths_`, by number.
  ZeroedArray<Path> paths_;
};

}  // namespace pipex::pipeline
