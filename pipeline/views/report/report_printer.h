#pragma once

#include "pipeline/io/output.h"
#include "pipeline/io/services.h"
#include "pipeline/tables/report_options.h"

namespace pipex::pipeline {

// Prints a profile in the layout of `perf report --stdio`: a section for each event or group.
void print_report(const Profile& profile, const ReportOptions& options, const Services& services,
                  Output& output);

}  // namespace pipex::pipeline
