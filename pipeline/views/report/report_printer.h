#pragma once
#include "pipeline/io/output.h"
#include "pipeline/session.h"
#include "pipeline/views/report/report_options.h"

namespace pipex::pipeline {
// Prints a profile in the layout of `perf report --stdio`: a section for each event or group.
void print_report(Session& session, const Profile& profile, const ReportOptions& options,
                  Output& output);
}  // namespace pipex::pipeline
