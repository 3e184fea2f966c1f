#include "packaging/compat/export_formats.h"

namespace pipex::pipeline {
namespace {
constexpr std::array<std::string_view, 4> kReleasedFormats{"folded", "flamegraph", "pprof",
                                                           "firefox"};

template <std::size_t kIndex>
void write_released(const ExportSource& source, Output& output) {
  // The offset is now the profile's own. A merge into nothing keeps the numbers of the entries.
  std::optional<Profile> shifted;
  if (source.wall_clock_offset_ns != source.profile.wall_clock_offset_ns) {
    shifted.emplace().merge(source.profile);
    shifted->wall_clock_offset_ns = source.wall_clock_offset_ns;
  }
  exporter_named(kReleasedFormats[kIndex])
      ->write({source.session.services, shifted ? *shifted : source.profile, source.timeline,
               source.events},
              output);
}

template <std::size_t kIndex>
ExportFormat released_format() {
  const Exporter& now = *exporter_named(kReleasedFormats[kIndex]);
  return {now.name,           now.extensions, now.details,
          now.needs_timeline, now.is_binary,  write_released<kIndex>};
}
}  // namespace

const ExportFormat* export_format_named(std::string_view name) {
  static const std::array kFormats{released_format<0>(), released_format<1>(), released_format<2>(),
                                   released_format<3>()};
  const auto* found = std::ranges::find(kFormats, name, &ExportFormat::name);
  return found == kFormats.end() ? nullptr : found;
}

const ExportFormat* export_format_of_path(std::string_view path) {
  const Exporter* now = exporter_of_path(path);
  return now != nullptr ? export_format_named(now->name) : nullptr;
}

std::string export_format_names() {
  std::string names;
  for (const auto name : kReleasedFormats) names.append(names.empty() ? "" : ", ").append(name);
  return names;
}

}  // namespace pipex::pipeline
