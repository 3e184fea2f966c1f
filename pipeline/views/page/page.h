#pragma once

#include "formats/text/json_writer.h"
#include "pipeline/compare/comparison.h"
#include "pipeline/io/output.h"
#include "pipeline/tables/function_table.h"
#include "pipeline/tables/stack_series.h"
#include "pipeline/views/annotate/excerpt.h"

namespace pipex::pipeline {

// One HTML file with all that it shows. The types in model.js describe the data that it holds.
class Page {
 public:
  // With the scripts and the heading, a page stays under 5 MB.
  static constexpr u64 kViewBytes = 2'400'000, kSourceBytes = 300'000, kTimelineBytes = 1'800'000,
                       kWakerBytes = 150'000;

  struct Heading {
    std::string title;
    ProfileEvent event;
    std::vector<std::string> notes = {};
    // Only the page of a comparison has these.
    std::function<void(const Page&, formats::JsonWriter&)> write_findings = {};
    bool starts_inverted = false;
    bool has_waits = false;  // The first side of each tree is then the time spent waiting.
  };
  // One choice of samples.
  struct View {
    enum class Kind : u8 { all, command, thread };

    Kind kind;
    std::string name;
    const CallTree& tree;
    const FunctionTable& functions;
    std::array<double, 2> worth{1, 1};  // Of one unit of period, on each side.
  };

  // A view with its functions and frames sorted by priority for the page's limited size.
  struct RankedView : View {
    std::array<std::vector<Weight>, 2> totals = {};  // By side and node.
    u64 unit = 0;                                    // It divides all periods.
    CallTree::NodeId top = 0;
    std::vector<StringId> function_order = {};
    std::vector<CallTree::NodeId> frame_order = {};
  };

  // Where the nodes of a view's tree are in the page.
  struct Placement {
    std::vector<StackSeries::Frame> frames;
    // By node: its frame in the page. A node that was left out has its nearest kept caller's frame,
    // and the number of its own name as the second value.
    std::vector<std::pair<u32, u32>> nodes;
  };

  explicit Page(Heading heading);

  // Safe from any thread.
  RankedView rank(const View& view) const;

  // The lightest functions and paths that do not fit in `bytes` are summed.
  Placement add(const RankedView& view, u64 bytes);
  // Adds to `bytes` if the name is new.
  u32 number_of_function(std::string_view name, bool is_in_kernel, u64& bytes);
  std::optional<u32> find_function(std::string_view name) const;
  void set_timeline(const std::string& json);
  // These three come after the views, and pass over a function that is in none.
  void add_remark(std::string_view function, const std::string& remark);
  void add_trends(std::string_view function, const std::array<Trend, 2>& by_scope);
  // Returns false once there is no more room.
  bool add_source(std::size_t view, std::string_view function, std::string_view file,
                  const std::vector<ShownLine>& lines);
  void write(Output& output) const;

 private:
  class ViewWriter;
  enum class NameKind : char {
    user = 'u',
    runtime = 'r',
    kernel = 'k',
    command = 'c',
    other = 'o'
  };
  static constexpr u32 kSmall = StackSeries::kSmall;

  float share_of(const RankedView& view, const std::array<Weight, 2>& weights) const;
  void write_data(Output& output) const;
  u32 number_of(std::string_view name, NameKind kind, u64& bytes);

  Heading heading_;
  StringPool keys_;  // Each name after a letter, which keeps commands and functions apart.
  std::string names_, kinds_, views_, remarks_, trends_, sources_, timeline_ = "null";
};

}  // namespace pipex::pipeline
