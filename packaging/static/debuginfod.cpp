// Takes the place of formats/debuginfod.cpp in the static binary. A library that it loaded would
// bring a second C library, which works only if it is the very version that was linked in.
#include "formats/debuginfod.h"

#include <tuple>

#include "formats/errors.h"

namespace pipex::formats {
namespace {
[[noreturn]] void refuse_downloads() {
  throw UnusableFile(
      "DEBUGINFOD_URLS is set, but the static build of pipex cannot download; use the package or "
      "a build from source");
}
}  // namespace

Debuginfod::Debuginfod() : library_(nullptr) { refuse_downloads(); }

// Never runs. Naming the fields keeps clang from calling them unused.
Debuginfod::~Debuginfod() { std::ignore = std::tie(library_, client_); }

Debuginfod::Fetched Debuginfod::fetch(Kind, const BuildId&, const GoOn&, const std::string&) {
  refuse_downloads();
}
}  // namespace pipex::formats
