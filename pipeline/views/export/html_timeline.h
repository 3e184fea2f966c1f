#pragma once

#include "pipeline/views/export/exporters.h"
#include "pipeline/views/page/page.h"

namespace pipex::pipeline {

// What the timeline needs to know of the page's views.
struct PageViews {
  Page::Placement placement;                  // Of the view of all samples,
  std::vector<CallTree::NodeId> entry_nodes;  // and the nodes of its tree.
  // The numbers of the other views that hold the samples of a label.
  std::function<std::vector<std::size_t>(const Label&)> views_with;
};

// Adds the threads' weights over time, the spikes and the wakers. timeline_data.js has the types.
void add_timeline(const ExportInput& source, const PageViews& views, Page& page);

}  // namespace pipex::pipeline
