#include "cli/export_options.h"

#include <fmt/core.h>

#include "cli/binary_access.h"
#include "cli/common_flags.h"
#include "cli/store_flags.h"
#include "cli/values.h"
#include "pipeline/profile/files/pprof_events.h"

namespace pipex::cli {

void ExportOptions::add_flags(Flags& flags) {
  flags.add_value(0, "format", "NAME", pipeline::exporter_names() + " (needed unless -o picks one)",
                  [this](const std::string& value) {
                    format = pipeline::exporter_named(value);
                    if (format == nullptr)
                      throw std::runtime_error(fmt::format("pipex has no format '{}'; it has {}",
                                                           value, pipeline::exporter_names()));
                  });
  {
    const Flags::Group group(flags, "Windows");
    flags.add_value(0, "every", "DURATION",
                    "write a file for each window of sample time; %n in -o is its number",
                    [this](const std::string& value) { window_ns = parse_duration(value); });
    flags.add_value(0, "exec", "COMMAND",
                    "run this shell command for each finished file, with the file's path as $1",
                    command);
    add_queue_flags(flags, queue);
  }
  add_label_flag(flags, "add this label to every sample (pprof and ClickHouse)", labels);
  const Flags::Group group(flags, "Pages and flame graphs");
  add_presentation_flags(flags, presentation);
  flags.add_switch(0, "source", "put the hot lines of the hottest functions into a page",
                   has_source);
  add_source_path_flags(flags, source_paths);
}

void ExportOptions::choose_format() {
  if (format == nullptr && !is_for_store()) format = pipeline::exporter_of_path(output);
}

void ExportOptions::check() const {
  if (is_for_store() && (format != nullptr || !command.empty()))
    throw std::runtime_error("--format and --exec are for files, and not for ClickHouse");
  if (queue && !is_for_store())
    throw std::runtime_error(
        "--queue-dir and --queue-limit are for an -o that is a ClickHouse URL");
  if (!is_export() && (window_ns != 0 || !command.empty()))
    throw std::runtime_error(
        "--every and --exec need an export: a --format, or an -o with a known extension");
  if (window_ns != 0 && !is_for_store() && output.find("%n") == std::string::npos)
    throw std::runtime_error("--every needs an -o name with %n in it, for the window's number");
  if (!command.empty() && pipeline::Target::descriptor_named(output))
    throw std::runtime_error("--exec needs a file; name one with -o");
  check_presentation(presentation, format != nullptr && format->is_drawn());
  if (!labels.empty() && !is_for_store() && (format == nullptr || !format->has_labels))
    throw std::runtime_error("--label applies only to --format pprof and to ClickHouse");
  for (const pipeline::UserLabel& label : labels) {
    if (contains(pipeline::pprof_label::kAll, label.key))
      throw std::runtime_error(
          fmt::format("--label: pipex sets '{}' itself; choose another key", label.key));
  }
  if (has_source && (format == nullptr || format->name != "html"))
    throw std::runtime_error("--source is for the format html");
  if (!has_source && !source_paths.prefix.empty())
    throw std::runtime_error("--prefix needs --source");
  check_source_paths(source_paths);
}

}  // namespace pipex::cli
