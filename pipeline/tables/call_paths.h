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
    StackId node;  // Callees first: where it starts. Callers first: the stack's leaf.
    u32 position;  // Callees first: the next node. Callers first: the depth at which it starts.
    FrameId next;  // The class of the next frame, once it is looked up.
    u32 entry;
  };
  struct Branch {
    std::span<Path> paths;
    Weight weight;
    u32 level = 0;  // How many frames its paths have in common before it.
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
  FrameId next_class(const Path& path, u32 level) const;
  std::vector<Branch> split(std::span<Path> paths, u32 level, Weight& ended) const;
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
