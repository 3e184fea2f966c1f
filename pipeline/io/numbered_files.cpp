#include "pipeline/io/numbered_files.h"

#include <fmt/core.h>
#include <glob.h>
#include <boost/algorithm/string/replace.hpp>
#include <memory>

#include "formats/text/numbers.h"

namespace pipex::pipeline {

std::string numbered_path(const std::string& name, u64 number) {
  return boost::replace_all_copy(name, "%n", fmt::format("{:06}", number));
}

u64 first_free_number(const std::string& name) {
  std::string pattern = name;
  for (const std::string special : {"\\", "*", "?", "["})
    boost::replace_all(pattern, special, '\\' + special);
  boost::replace_all(pattern, "%n", "[0-9]*");
  glob_t found{};
  const std::unique_ptr<glob_t, decltype(&::globfree)> frees(&found, ::globfree);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): only its expansion of "~" is.
  ::glob(pattern.c_str(), GLOB_NOSORT, nullptr, &found);
  u64 first_free = 0;
  for (const std::string_view path : std::span(found.gl_pathv, found.gl_pathc)) {
    // The name may go on with a digit of its own.
    const std::string_view rest = path.substr(std::min(name.find("%n"), path.size()));
    for (std::size_t digits = 1; digits <= rest.size(); ++digits) {
      const auto number = formats::parse_number<u64>(rest.substr(0, digits));
      if (number && numbered_path(name, *number) == path)
        first_free = std::max(first_free, *number + 1);
    }
  }
  return first_free;
}

}  // namespace pipex::pipeline
