#pragma once

// The rarer fields of a sample, as `perf script` prints them.
#include "pipeline/views/script/frame_text.h"

namespace pipex::pipeline {
// The letters of the field "misc", padded.
std::string misc_text(const Event& event);
// The fields that come before the address: data_src, weight and ins_lat.
std::string memory_access_text(const formats::SampleTail& tail, ScriptFieldSet fields);
// The fields that come last: registers, branches, the instruction, the physical address and page
// sizes.
std::string closing_fields_text(std::string_view architecture, const Locations& locations,
                                const Sample& sample, const formats::SampleTail& tail,
                                ScriptFieldSet fields, PathStyle paths = {},
                                Bytes instruction = {});
std::string register_name(std::string_view architecture, unsigned number);
}  // namespace pipex::pipeline
