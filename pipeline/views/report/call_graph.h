#pragma once
#include <boost/unordered/unordered_flat_map.hpp>

#include "pipeline/io/output.h"
#include "pipeline/views/report/rows.h"

namespace pipex::pipeline {
// Prints the call graphs under the rows of one section. No tree is built: the stacks of a row are
// split frame by frame, and only as far as branches stay over the threshold.
class CallGraphPrinter {
 public:
  // `order` is the rows as they will be printed. Stacks are gathered for about `most_paths` at a
  // time.
  CallGraphPrinter(const Profile& profile, const ReportOptions& options, Rows& rows,
                   const std::vector<u32>& order, std::size_t most_paths, Output& output);

  bool has_graph(u32 row) const;
  // Spares `print` the gathering. It does not look at the order, which may be made meanwhile.
  void gather_all_if_they_fit();
  bool has_printed_all() const { return graphs_left_ == std::size_t{0}; }
  // For each place in `order`, in turn.
  void print(std::size_t place);

 private:
  // The part of a stack that is still to be printed.
  struct Path {
    StackId node;  // Callees first: the next frame. Callers first: the stack's leaf.
    u32 depth;     // Callers first: the depth of the next frame.
    u32 next;      // The class of the next frame, once it is looked up.
    u32 entry;
  };
  struct Ancestry {
    u32 depth = 0;
    StackId jump = 0;  // Further up than the caller, so that any ancestor is a few steps away.
  };
  struct Branch {
    std::span<Path> paths;
    Weight weight;
  };
  // A stretch of frames that all paths of a branch share, and what follows it.
  struct Node {
    std::vector<u32> frames;
    Weight own;
    std::vector<Branch> branches;  // Over the threshold, heaviest first.
  };

  void gather_from(std::size_t place);
  void gather(const std::vector<bool>& is_gathered);
  void step(Path& path) const;
  u32 next_class(const Path& path);
  std::vector<Branch> split(std::span<Path> paths, Weight& ended);
  std::vector<Branch> heavy_of(std::vector<Branch> branches, const Weight& whole) const;
  Node descend(const Branch& branch);
  void print_graph(u32 row, std::vector<Branch> branches, Weight whole);
  void print_branches(std::vector<Branch> branches, const Weight& whole, std::string margin);
  void print_chains(const std::vector<Branch>& roots);
  bool print_line(const std::string& start, u32 frame);
  std::string name_of(u32 frame) const;
  std::string value_text(const Weight& weight, u64 whole) const;

  const Profile& profile_;
  const CallGraphOptions& options_;
  bool rows_start_with_symbol_;
  Rows& rows_;
  const std::vector<u32>& order_;
  std::size_t most_paths_;
  Output& output_;
  u64 total_;
  FrameClasses classes_;
  std::vector<Ancestry> ancestry_;
  boost::unordered_flat_map<u32, std::vector<Path>> gathered_;
  u32 printed_ = 0;
  std::optional<std::size_t> graphs_left_;
};
}  // namespace pipex::pipeline
