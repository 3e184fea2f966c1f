#pragma once

#include <memory>
#include <string>

namespace re2 {
class RE2;
}

namespace pipex::formats {

// A pprof file's `drop_frames` and `keep_frames`, which name functions that readers leave out with
// all that they call.
class PprofFrameFilter {
 public:
  // Either may be empty. Throws UnusableFile.
  PprofFrameFilter(const std::string& drop, const std::string& keep);

  bool drops(std::string_view function) const;

 private:
  std::shared_ptr<const re2::RE2> drop_, keep_;
};

}  // namespace pipex::formats
