#pragma once

// The rarer fields of a sample, as `perf script` prints them.
#include "pipeline/views/script/frame_text.h"

namespace pipex::pipeline {
// The letters of the field "misc", padded.
std::string misc_text(RecordType type, u16 misc);
// The fields that come before the address: data_src, weight and ins_lat.
std::string memory_access_text(const formats::SampleTail& tail, ScriptFieldSet fields);
// The fields that come last: registers, branches, the instruction, the physical address and page
// sizes. `branch_ends` are the source, then the target, of each branch.
void write_closing_fields(const FrameWriter& writer, std::string_view architecture,
                          const formats::SampleTail& tail, std::span<const Frame> branch_ends,
                          Bytes instruction);

std::string register_name(std::string_view architecture, unsigned number);
}  // namespace pipex::pipeline
