#pragma once

#include "pipeline/tables/rows.h"

namespace pipex::pipeline {

// A line of `report --hierarchy`: the sum of the rows that are alike in their first keys.
struct HierarchyLine {
  u32 row = 0;  // Any of them.
  std::size_t depth = 0;
  bool is_leaf = false;
  std::span<const RowValues> values;  // By member.
};

// Visits the lines over the percent limit in their order. None is kept, since there can be several
// for each row.
void walk_hierarchy(const Rows& rows, const ReportOptions& options,
                    const std::function<void(const HierarchyLine&)>& visit);

}  // namespace pipex::pipeline
