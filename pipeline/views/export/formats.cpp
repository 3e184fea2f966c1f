#include "pipeline/views/export/formats.h"

#include <algorithm>

#include "formats/text/lines.h"

namespace pipex::pipeline {
void write_folded(const ExportSource& source, Output& output);
void write_flame_graph(const ExportSource& source, Output& output);
void write_pprof(const ExportSource& source, Output& output);
void write_firefox(const ExportSource& source, Output& output);

namespace {
constexpr u32 kNamedStacks = detail::kComm | detail::kStacks;
constexpr std::array kExportFormats{
    ExportFormat{"folded", ".folded .collapsed", kNamedStacks | detail::kNamesOnly, false, false,
                 write_folded},
    ExportFormat{"flamegraph", ".svg", kNamedStacks | detail::kNamesOnly, false, false,
                 write_flame_graph},
    ExportFormat{"pprof", ".pprof .pb.gz .pprof.gz",
                 kNamedStacks | detail::kThread | detail::kAddresses | detail::kLines, false, true,
                 write_pprof},
    ExportFormat{"firefox", ".json", kNamedStacks | detail::kThread | detail::kNamesOnly, true,
                 false, write_firefox},
};
}  // namespace

const ExportFormat* export_format_named(std::string_view name) {
  const auto* found = std::ranges::find(kExportFormats, name, &ExportFormat::name);
  return found == kExportFormats.end() ? nullptr : found;
}

const ExportFormat* export_format_of_path(std::string_view path) {
  for (const ExportFormat& format : kExportFormats) {
    if (std::ranges::any_of(formats::split(format.extensions, " "),
                            [path](std::string_view ending) { return path.ends_with(ending); }))
      return &format;
  }
  return nullptr;
}

std::string export_format_names() {
  std::string names;
  for (const ExportFormat& format : kExportFormats)
    names.append(names.empty() ? "" : ", ").append(format.name);
  return names;
}
}  // namespace pipex::pipeline
