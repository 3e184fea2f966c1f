#pragma once

#include "pipeline/io/output.h"
#include "pipeline/tables/longest_waits.h"
#include "pipeline/tables/spikes.h"

// Prints spikes and single waits.
namespace pipex::pipeline {

struct TimeListLayout {
  bool is_json = false, is_quiet = false;
  std::string weighing_flag = {};  // Such as "--wall ", which a spike needs to be seen.
};

void print_spikes(const Spikes& spikes, const ProfileEvent& event, const TimeListLayout& layout,
                  Output& output);
void print_waits(const Profile& profile, std::span<const SingleWait> waits, u64 first_sample_time,
                 const TimeListLayout& layout, Output& output);

}  // namespace pipex::pipeline
