#include "pipeline/binaries/symbol_options.h"

#include <limits>

#include "formats/text/numbers.h"
#include "pipeline/io/files.h"

namespace pipex::pipeline {

SymbolOptions SymbolOptions::from_environment() {
  SymbolOptions options;
  const std::string home = environment_value("HOME");
  options.build_id_directory = environment_value("PERF_BUILDID_DIR");
  if (options.build_id_directory.empty() && !home.empty())
    options.build_id_directory = home + "/.debug";
  options.use_debuginfod = !environment_value("DEBUGINFOD_URLS").empty();
  if (const auto seconds = formats::parse_number<int>(environment_value("DEBUGINFOD_TIMEOUT")))
    options.debuginfod_timeout_s =
        *seconds > 0 ? static_cast<unsigned>(*seconds) : std::numeric_limits<int>::max();
  return options;
}

}  // namespace pipex::pipeline
