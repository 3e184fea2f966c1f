#pragma once

#include "pipeline/profile/call_tree.h"

namespace pipex::pipeline {

// Each function's own weight, and its weight with its callees, on the two sides of a call tree.
class FunctionTable {
 public:
  struct Row {
    std::array<Weight, 2> self{}, total{};
  };

  FunctionTable() = default;
  explicit FunctionTable(const CallTree& tree);

  Row& of(std::string_view name);
  const StringPool& names() const { return names_; }
  // By the number of the name, from one.
  const std::vector<Row>& rows() const { return rows_; }

 private:
  StringPool names_;
  std::vector<Row> rows_{1};
};

}  // namespace pipex::pipeline
