#include "pipeline/views/export/exporters.h"

#include <algorithm>

#include "formats/text/lines.h"

namespace pipex::pipeline {
std::unique_ptr<ExportWriter> start_folded(Output& output);
void write_flame_graph(const ExportInput& source, Output& output);
void write_page(const ExportInput& source, Output& output);
std::unique_ptr<ExportWriter> start_pprof(Output& output);
std::unique_ptr<ExportWriter> start_firefox(Output& output);

namespace {
constexpr Details kNamedStacks{Detail::comm, Detail::stacks};
constexpr std::array kExporters{
    Exporter{.name = "folded",
             .extensions = ".folded .collapsed",
             .details = kNamedStacks.with(Detail::names_only),
             .start = start_folded},
    Exporter{.name = "flamegraph",
             .extensions = ".svg",
             .details = kNamedStacks.with(Detail::names_only),
             .draw = write_flame_graph},
    Exporter{.name = "html",
             .extensions = ".html .htm",
             .details = kNamedStacks.with({Detail::thread, Detail::names_only}),
             .shows_time = true,
             .draw = write_page},
    Exporter{.name = "pprof",
             .extensions = ".pprof .pb.gz .pprof.gz",
             .details = kNamedStacks.with({Detail::thread, Detail::addresses, Detail::lines,
                                           Detail::origins, Detail::sample_labels}),
             .is_binary = true,
             .has_labels = true,
             .start = start_pprof},
    Exporter{.name = "firefox",
             .extensions = ".json",
             .details = kNamedStacks.with({Detail::thread, Detail::names_only}),
             .needs_timeline = true,
             .start = start_firefox},
};
}  // namespace

const Exporter* exporter_named(std::string_view name) {
  const auto* found = std::ranges::find(kExporters, name, &Exporter::name);
  return found == kExporters.end() ? nullptr : found;
}

const Exporter* exporter_of_path(std::string_view path) {
  for (const Exporter& format : kExporters) {
    if (std::ranges::any_of(formats::split(format.extensions, " "),
                            [path](std::string_view ending) { return path.ends_with(ending); }))
      return &format;
  }
  return nullptr;
}

std::string exporter_names() { return formats::comma_list(kExporters, &Exporter::name); }
}  // namespace pipex::pipeline
