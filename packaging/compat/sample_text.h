#pragma once

#include "packaging/compat/session.h"
#include "pipeline/views/script/sample_text.h"

namespace pipex::pipeline {

std::string closing_fields_text(const Session& session, const Sample& sample,
                                const formats::SampleTail& tail, u32 fields);

}  // namespace pipex::pipeline
