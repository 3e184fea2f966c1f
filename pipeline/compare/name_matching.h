#pragma once

#include "pipeline/compare/whole_modules.h"

namespace pipex::pipeline {

// Which function each name stands for. Functions are numbered from one, and no two have one name.
struct NameMatching {
  struct Function {
    StringId name = 0;
    bool is_unnamed = false;  // It is a module, or the part of one that has no names.
  };

  // `uses` is by the names' numbers.
  NameMatching(const RunStacks& log, std::span<const NameUse> uses);

  // By side: after an edit, one line of a script may start another function than before.
  std::array<std::vector<u32>, 2> function_of;
  std::vector<Function> functions;
  std::vector<WholeModules::Module> whole_modules;
  StringPool texts;
};

}  // namespace pipex::pipeline
