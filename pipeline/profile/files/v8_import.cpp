#include "pipeline/profile/files/imports.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>

#include "formats/text/json_reader.h"
#include "pipeline/profile/files/named_frames.h"

namespace pipex::pipeline {
namespace {

class V8Profile {
 public:
  explicit V8Profile(StackImporter& importer)
      : importer_(importer), frames_(importer), charge_(importer.budget(), Owner::input) {}

  void read(const formats::JsonItem& item) {
    using enum formats::JsonItem::Kind;
    constexpr u64 kAnyId = ~u32{0};
    if (item.is(number, "samples[]")) samples_.push_back(item.index_below(kAnyId));
    if (item.is(number, "timeDeltas[]")) deltas_.push_back(std::clamp(item.number, -1e12, 1e12));
    if (item.is(start, "nodes[]")) {
      nodes_.emplace_back();
      frames_.add();
    }
    if (!nodes_.empty()) {
      const auto last = static_cast<u32>(nodes_.size() - 1);
      if (item.is(number, "nodes[].id")) places_[nodes_[last].id = item.index_below(kAnyId)] = last;
      if (item.is(number, "nodes[].hitCount")) nodes_[last].hits = item.index_below(kAnyId);
      if (item.is(number, "nodes[].children[]")) callers_[item.index_below(kAnyId)] = last;
      if (item.is(number, "nodes[].parent")) nodes_[last].parent = item.index_below(kAnyId);
      if (item.is(string, "nodes[].callFrame.functionName")) frames_.set_name(item.text);
      if (item.is(string, "nodes[].callFrame.url")) frames_.set_file(item.text);
      if (item.is(number, "nodes[].callFrame.lineNumber")) frames_.set_line(item.number + 1);
      if (item.is(number, "nodes[].callFrame.columnNumber")) frames_.set_column(item.number + 1);
    }
    if (item.is(end, "samples")) has_all_samples_ = true;
    if (item.is(end, "nodes")) has_all_nodes_ = true;
    charge_.set(frames_.memory_use() + vector_bytes(nodes_) + vector_bytes(samples_) +
                vector_bytes(deltas_) + table_bytes(places_) + table_bytes(callers_));
    importer_.check_tables(charge_.bytes());
  }

  bool has_all_nodes() const { return has_all_nodes_; }

  void add_stacks(u64 file_size) {
    importer_.profile().events = {
        {.name = has_times() ? "time" : "samples", .counts_nanoseconds = has_times()}};
    std::vector<Weight> weights(nodes_.size());
    // Without all of the samples, each node's own count says more.
    if (has_all_samples_ && !samples_.empty()) {
      weigh_samples(weights, file_size);
    } else {
      for (std::size_t at = 0; at < nodes_.size(); ++at)
        weights[at] = {nodes_[at].hits, nodes_[at].hits};
    }
    std::vector<u32> stack;
    for (u32 leaf = 0; leaf < nodes_.size(); ++leaf) {
      if (weights[leaf].samples == 0) continue;
      stack.clear();
      for (std::optional<u32> at = leaf; at; at = caller_of(*at)) {
        if (stack.size() == nodes_.size())
          throw formats::DecodeError(file_size, "its call tree has a cycle");
        if (stack.size() == formats::limits::kFrames)
          throw formats::DecodeError(file_size, "a stack is over the limit of 65536 frames");
        stack.push_back(*at);
      }
      if (stack.size() > 1 && frames_.name(stack.back()) == "(root)") stack.pop_back();
      std::ranges::reverse(stack);
      frames_.add_stack(stack, "", {}, weights[leaf]);
    }
  }

 private:
  struct Node {
    u32 id = 0, hits = 0;
    std::optional<u32> parent;  // DevTools may give this in place of children.
  };

  bool has_times() const {
    return has_all_samples_ && !samples_.empty() &&
           deltas_.size() >= std::max<std::size_t>(samples_.size(), 2);
  }

  std::optional<u32> caller_of(u32 place) const {
    const Node& node = nodes_[place];
    const auto& table = node.parent ? places_ : callers_;
    const auto found = table.find(node.parent.value_or(node.id));
    return found != table.end() ? std::optional(found->second) : std::nullopt;
  }

  // A sample lasts until the next one, and the last as long as the others do on average. The deltas
  // are microseconds since the sample before, and a few may be negative.
  void weigh_samples(std::vector<Weight>& weights, u64 file_size) const {
    double time = 0;
    double latest = 0;
    for (std::size_t at = 0; at < samples_.size(); ++at) {
      const auto place = places_.find(samples_[at]);
      if (place == places_.end())
        throw formats::DecodeError(file_size, "a sample refers to a node that is not in the file");
      double microseconds = 0;
      if (at + 1 < deltas_.size()) {
        time += deltas_[at + 1];
        microseconds = std::max(time - latest, 0.0);
        latest += microseconds;
      } else if (has_times()) {
        microseconds = latest / static_cast<double>(deltas_.size() - 1);
      }
      weights[place->second] +=
          {1, has_times() ? static_cast<u64>(std::llround(microseconds * 1000)) : 1};
    }
  }

  StackImporter& importer_;
  NamedFrames frames_;
  std::vector<Node> nodes_;
  boost::unordered_flat_map<u32, u32> places_, callers_;  // By ID: a place in `nodes_`.
  std::vector<u32> samples_;
  std::vector<double> deltas_;
  bool has_all_nodes_ = false, has_all_samples_ = false;
  Charge charge_;
};

}  // namespace

FileImport::Result read_v8(formats::RandomAccess& file, StackImporter& importer,
                           FileImport::Ending /*ending*/) {
  V8Profile profile(importer);
  FileImport::Result result;
  try {
    formats::read_json(file, [&profile](const formats::JsonItem& item) { profile.read(item); });
  } catch (const formats::DecodeError& damage) {
    if (!profile.has_all_nodes()) throw;
    result.damage = damage;
  }
  if (!profile.has_all_nodes())
    throw formats::UnusableFile("it is JSON, but lacks the nodes of a V8 CPU profile");
  profile.add_stacks(file.size());
  return result;
}

}  // namespace pipex::pipeline
