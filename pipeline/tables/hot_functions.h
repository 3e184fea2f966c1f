#pragma once

#include "pipeline/profile/event_choice.h"

namespace pipex::pipeline {

// A function in which samples fell, with what is inlined in it.
struct HotFunction {
  std::string name;
  u32 module = 0;
  Weight weight = {};
  std::vector<u32> entries = {};
};

struct NoSuchFunction : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The heaviest first. If `name` is given, returns the first non-empty set of: functions with that
// full or short name; functions into which such a function is inlined; then the same two with
// `name` as a pattern. Throws NoSuchFunction if all are empty.
std::vector<HotFunction> hot_functions(const Profile& profile, const EventChoice& events,
                                       const std::string& name);

// Where else the compiler has put code of the function's name: in parts such as "parse.cold", and
// inlined in other functions. Each has the period of that code alone, and the heaviest is first.
std::vector<HotFunction> other_parts_of(const HotFunction& function, const Profile& profile,
                                        const EventChoice& events);

}  // namespace pipex::pipeline
