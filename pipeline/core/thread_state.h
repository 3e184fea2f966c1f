#pragma once

#include <array>

#include <string_view>

#include "formats/bytes.h"

namespace pipex::pipeline {

// What a thread was doing. It is known only where time off the CPU is weighed.
enum class ThreadState : u8 { unknown, running, preempted, sleeping, io };

constexpr std::array<std::string_view, 5> kStateNames{"", "running", "preempted", "sleeping", "io"};

constexpr std::string_view name_of(ThreadState state) {
  return kStateNames.at(static_cast<std::size_t>(state));
}
constexpr ThreadState state_named(std::string_view name) {
  for (std::size_t index = 1; index < kStateNames.size(); ++index) {
    if (kStateNames.at(index) == name) return static_cast<ThreadState>(index);
  }
  return ThreadState::unknown;
}
constexpr bool is_wait(ThreadState state) { return state > ThreadState::running; }

// What a profile's weights are.
enum class Weighing : u8 {
  periods,
  off_cpu,
  wall,
  latency,  // Each period is divided by the number of threads that were running.
};

constexpr std::string_view name_of(Weighing weighing) {
  constexpr std::array<std::string_view, 4> kNames{"", "off-cpu", "wall", "latency"};
  return kNames.at(static_cast<std::size_t>(weighing));
}
constexpr bool weighs_waits(Weighing weighing) {
  return weighing == Weighing::off_cpu || weighing == Weighing::wall;
}

}  // namespace pipex::pipeline
