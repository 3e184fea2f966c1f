#pragma once
#include "pipeline/session.h"

// The rarer fields of a sample, as `perf script` prints them.
namespace pipex::pipeline {
// The letters of the field "misc", padded.
std::string misc_text(const Event& event);
// The fields that come before the address: data_src, weight and ins_lat.
std::string memory_access_text(const formats::SampleTail& tail, u32 fields);
// The fields that come last: registers, branches, the physical address and page sizes.
std::string closing_fields_text(const Session& session, const Sample& sample,
                                const formats::SampleTail& tail, u32 fields);
std::string register_name(std::string_view architecture, unsigned number);
}  // namespace pipex::pipeline
