#include "pipeline/profile/sample_labels.h"

#include <algorithm>

#include "formats/text/escape.h"

namespace pipex::pipeline {

// Each part is made printable, so that a line break can end it.
std::string encode_labels(std::vector<SampleLabel> labels) {
  std::ranges::sort(labels);
  std::string text;
  for (const SampleLabel& label : labels) {
    for (const std::string& part :
         {label.key, label.value, label.is_number ? '#' + label.unit : ""})
      text += formats::printable(part) + '\n';
  }
  return text;
}

std::vector<SampleLabel> decode_labels(std::string_view text) {
  const auto take_part = [&text] {
    std::string part(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(text.size(), part.size() + 1));
    return part;
  };
  std::vector<SampleLabel> labels;
  while (text.ends_with('\n')) {
    SampleLabel& label = labels.emplace_back(SampleLabel{take_part(), take_part()});
    const std::string kind = take_part();
    label.is_number = !kind.empty();
    if (label.is_number) label.unit = kind.substr(1);
  }
  return labels;
}

}  // namespace pipex::pipeline
