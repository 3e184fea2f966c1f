#pragma once

#include <string>
#include <vector>

#include "formats/bytes.h"

namespace pipex::pipeline {

// One of the labels that a pprof file gives a sample, such as route=login or bytes=64.
struct SampleLabel {
  std::string key, value;
  bool is_number = false;
  std::string unit = {};

  auto operator<=>(const SampleLabel&) const = default;
};

// A profile keeps the labels of a sample as one text, which is the same for any order of them.
std::string encode_labels(std::vector<SampleLabel> labels);
std::vector<SampleLabel> decode_labels(std::string_view text);

}  // namespace pipex::pipeline
