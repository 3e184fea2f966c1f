#pragma once

#include "packaging/compat/session.h"
#include "pipeline/views/report/report_printer.h"

namespace pipex::pipeline {

inline void print_report(Session& session, const Profile& profile, const ReportOptions& options,
                         Output& output) {
  print_report(profile, options, session.services, output);
}

}  // namespace pipex::pipeline
