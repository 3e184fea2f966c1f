#pragma once

#include "pipeline/io/output.h"
#include "pipeline/io/services.h"
#include "pipeline/profile/pruning.h"
#include "pipeline/tables/report_options.h"

namespace pipex::pipeline {

// So that pruning keeps the Children of such a report's rows.
PruningRules pruning_rules_for(const ReportOptions& options);

// Prints a profile in the layout of `perf report --stdio`: a section for each event or group.
void print_report(const Profile& profile, const ReportOptions& options, const Services& services,
                  Output& output);

}  // namespace pipex::pipeline
