#include "formats/pprof_frame_filter.h"

#include <re2/re2.h>

#include "formats/errors.h"

namespace pipex::formats {
namespace {
std::shared_ptr<const RE2> frame_expression(const std::string& field, const std::string& text) {
  auto expression = text.empty() ? nullptr : std::make_shared<const RE2>(text, RE2::Quiet);
  if (expression && !expression->ok())
    throw UnusableFile("its " + field + " is not a regular expression: " + expression->error());
  return expression;
}

// As pprof does, it ignores parameters and the dot before a PowerPC symbol.
std::string_view name_to_filter(std::string_view name) {
  if (name.starts_with('.')) name.remove_prefix(1);
  for (auto at = name.find('('); at != std::string_view::npos; at = name.find('(', at + 1)) {
    const bool is_in_name =
        name.substr(at).starts_with("(anonymous namespace)") ||
        (name.substr(0, at).ends_with("operator") && name.substr(at).starts_with("()"));
    if (!is_in_name) return name.substr(0, at);
  }
  return name;
}
}  // namespace

PprofFrameFilter::PprofFrameFilter(const std::string& drop, const std::string& keep)
    : drop_(frame_expression("drop_frames", drop)), keep_(frame_expression("keep_frames", keep)) {}

bool PprofFrameFilter::drops(std::string_view function) const {
  if (!drop_ || function.empty()) return false;
  const std::string_view name = name_to_filter(function);
  return RE2::FullMatch(name, *drop_) && !(keep_ && RE2::FullMatch(name, *keep_));
}

}  // namespace pipex::formats
