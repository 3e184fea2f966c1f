#pragma once

#include "pipeline/profile/call_tree.h"
#include "pipeline/profile/function_totals.h"

namespace pipex::pipeline {

// The weights of functions by name, on the two sides of a call tree.
class FunctionTable {
 public:
  struct Sides : std::array<Weight, 2> {
    Sides& operator+=(const Sides& other) {
      for (std::size_t side = 0; side < size(); ++side) (*this)[side] += other[side];
      return *this;
    }
  };
  using Row = FunctionTotals<Sides>::Totals;

  // It keeps the functions that have a weight.
  FunctionTable(const FunctionTotals<Sides>& totals,
                const std::function<std::string_view(u32)>& name_of);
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
