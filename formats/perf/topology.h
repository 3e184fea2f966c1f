#pragma once

#include <string>
#include <vector>

#include "formats/bytes.h"

namespace pipex::formats {

// The CPU_TOPOLOGY feature. Older recorders leave out its later parts.
struct CpuTopology {
  struct Cpu {
    i32 core = -1, socket = -1, die = -1;
  };

  // `cpu_count` is the body of that feature, and may be empty. Throws DecodeError.
  static CpuTopology decode(Bytes body, Bytes cpu_count);
  Buffer encode() const;  // Without the dies.

  std::vector<std::string> sockets, dies, cores;  // The list of CPUs of each.
  std::vector<Cpu> cpus;
};

}  // namespace pipex::formats
