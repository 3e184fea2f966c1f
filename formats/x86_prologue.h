#pragma once

#include <optional>

#include "formats/bytes.h"

namespace pipex::formats {

// "mov %rsp,%rbp"
constexpr std::string_view kX86SetFramePointer = "\x48\x89\xe5";

// How far the x86-64 code that follows that instruction moves the stack pointer down before its
// first call. Nothing if any of the code moves it by an amount that is known only as it runs.
std::optional<u64> x86_frame_size(Bytes code);

}  // namespace pipex::formats
