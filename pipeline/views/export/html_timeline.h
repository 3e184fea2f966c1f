#pragma once

#include <map>

#include "formats/text/json_writer.h"
#include "pipeline/tables/spikes.h"
#include "pipeline/views/export/exporters.h"
#include "pipeline/views/page/page.h"

namespace pipex::pipeline {

// What the timeline needs to know of the page's views.
struct PageViews {
  Page::Placement placement;                  // Of the view of all samples,
  std::vector<CallTree::NodeId> entry_nodes;  // and the nodes of its tree.
  // The numbers of the other views that hold the samples of a label.
  std::function<std::vector<std::size_t>(const Label&)> views_with;
  std::span<const Weight> label_weights;  // Of the chosen events,
  Weight whole;                           // and their sum.
};

// Adds the threads' weights over time, the spikes and the wakers. timeline_data.js has the types.
// It needs only the first view, so workers can make it while the others are added.
class PageTimeline {
 public:
  PageTimeline(const ExportInput& source, PageViews views, Page& page);

  // Has workers begin on the series and the spikes. Otherwise `finish` makes them.
  void start();
  void finish();

 private:
  u64 period_of(u32 label) const { return views_.label_weights[label].period; }
  void find_spikes();
  void write_lanes();
  void write_wakers();
  void write_threads();
  void write_series();
  void write_spikes();

  const ExportInput& source_;
  const Profile& profile_;
  PageViews views_;
  Page& page_;
  std::map<i32, std::size_t> lanes_;
  std::map<StringId, u32> wakers_;
  std::vector<StackSeries::Key> label_keys_;  // With no frame or leaf yet.
  formats::JsonWriter json_;
  std::optional<Spikes> spikes_;
  Task making_series_, finding_spikes_;  // Last, so that they end first.
};

}  // namespace pipex::pipeline
