#pragma once

#include <optional>

#include "formats/bytes.h"

namespace pipex::formats {

// "mov %rsp,%rbp"
constexpr std::string_view kX86SetFramePointer = "\x48\x89\xe5";

struct X86Frame {
  u64 size = 0;           // How far the stack pointer moves down before the first call.
  bool may_grow = false;  // By more than a few arguments, as for alloca or a large alignment.
};

constexpr u64 kMostPushedArguments = 64;  // In bytes.

// The frame that x86-64 `code` sets up. `code` starts just after kX86SetFramePointer.
X86Frame x86_frame_of(Bytes code);
// Where a direct call goes, if `code` ends with one and is followed by `return_address`.
std::optional<u64> x86_call_target(Bytes code, u64 return_address);

}  // namespace pipex::formats
