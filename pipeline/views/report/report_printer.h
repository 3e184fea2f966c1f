#pragma once

#include "pipeline/io/output.h"
#include "pipeline/io/services.h"
#include "pipeline/profile/shrink_profile.h"
#include "pipeline/tables/report_options.h"

namespace pipex::pipeline {

// So that shrinking the profile keeps the Children of such a report's rows.
ShrinkOptions shrink_options_for(const ReportOptions& options);

// Prints a profile in the layout of `perf report --stdio`: a section for each event or group.
void print_report(const Profile& profile, const ReportOptions& options, const Services& services,
                  Output& output);

}  // namespace pipex::pipeline
