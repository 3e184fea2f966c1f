#pragma once

#include "packaging/compat/session.h"
#include "pipeline/recording/reader.h"

namespace pipex::pipeline {

void read_recording(const Input& input, Session& session, Stage& head,
                    const ReadOptions& options = {});

}  // namespace pipex::pipeline
