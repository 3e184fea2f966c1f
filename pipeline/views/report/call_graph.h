#pragma once

#include "pipeline/io/text_sink.h"
#include "pipeline/tables/call_paths.h"

namespace pipex::pipeline {

// Prints the call graph under a row whose stacks have been gathered.
void print_call_graph(const Profile& profile, const ReportOptions& options, const Rows& rows,
                      const CallPaths& paths, u32 row, TextSink& output);

}  // namespace pipex::pipeline
