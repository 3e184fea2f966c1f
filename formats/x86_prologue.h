#pragma once

#include "formats/bytes.h"

namespace pipex::formats {

// "mov %rsp,%rbp"
constexpr std::string_view kX86SetFramePointer = "\x48\x89\xe5";

// How far the x86-64 code that follows that instruction moves the stack pointer down before its
// first call.
u64 x86_frame_size(Bytes code);

}  // namespace pipex::formats
