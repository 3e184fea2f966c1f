#pragma once

#include "pipeline/compare/name_use.h"
#include "pipeline/compare/run_stacks.h"

namespace pipex::pipeline {

// Finds the modules that have names on one side only. Each is compared as a whole, since else all
// of its functions would look new, or vanished.
class WholeModules {
 public:
  // One name, with all its spellings.
  struct Function {
    StringId module = 0;  // Zero if the inputs do not say.
    bool is_unnamed = false;
    NameUse use = {};
  };
  struct Module {
    StringId label;
    Side unnamed_side;
  };

  explicit WholeModules(std::span<const Function> functions);

  // The label of the module that a function counts as, or zero if it stays itself.
  StringId whole_of(std::size_t function) const { return whole_of_[function]; }
  const std::vector<Module>& modules() const { return modules_; }

 private:
  void find_on(Side unnamed_side);
  void join_known_module(StringId module, Side unnamed_side, double unnamed_percent);
  void join_by_elimination(const std::vector<StringId>& modules, Side unnamed_side);

  std::span<const Function> functions_;
  boost::unordered_flat_map<StringId, NameUse> unnamed_, named_;  // By module.
  std::vector<StringId> whole_of_;
  std::vector<Module> modules_;
};

}  // namespace pipex::pipeline
