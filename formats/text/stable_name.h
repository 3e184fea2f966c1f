#pragma once

#include <memory>
#include <string>

#include "formats/bytes.h"

namespace pipex::formats {

// A function's name without what changes from build to build, or from run to run.
struct StableName {
  // What was taken out that may tell two functions of one name apart.
  struct Position {
    std::string directory;
    u64 line = 0, column = 0;
    u64 closure = 0;  // Made of the numbers of the closures in the name. Zero if it has none.

    auto operator<=>(const Position&) const = default;
  };

  std::string name;
  Position position = {};
};

class NameStabilizer {
 public:
  NameStabilizer();
  ~NameStabilizer();

  StableName operator()(std::string_view name) const;

 private:
  struct Patterns;
  void take_out_script(StableName& stable) const;
  void take_out_closure_numbers(StableName& stable) const;

  std::unique_ptr<const Patterns> patterns_;
};

}  // namespace pipex::formats
