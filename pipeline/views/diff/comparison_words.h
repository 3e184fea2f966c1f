#pragma once

#include "pipeline/views/diff/comparison.h"

namespace pipex::pipeline {

// What the formats of a comparison say alike.

// "1.25 s", "3.1 MiB" or "4200 cycles".
std::string amount_text(double period, const ProfileEvent& event);
// The same with its sign.
std::string change_text(double period, const ProfileEvent& event);
// With all its digits.
std::string period_text(long double period);
// "FAIL", "new", "noise" and the like.
std::string remark_on(const Comparison::Function& function);
// "+5.20 points (±1.10), +130 ms", of a cause.
std::string growth_text(const Comparison::Function& function, const ProfileEvent& event);
// A sentence for when there is no cause.
std::string_view lack_of_cause(const Comparison& comparison);
// What the reader should know of the runs: sentences without a capital or a full stop.
std::vector<Comparison::Doubt> notes_on(const Comparison& comparison);
// Functions that are under `least_percent` on both sides are left out, unless they fail.
bool is_shown(const Comparison::Function& function, double least_percent);
const char* share_kind(const Comparison& comparison);

}  // namespace pipex::pipeline
