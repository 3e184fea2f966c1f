#include "pipeline/tables/hierarchy.h"

#include <numeric>

namespace pipex::pipeline {

namespace {
class HierarchyWalk {
 public:
  using Visit = std::function<void(const HierarchyLine&)>;

  HierarchyWalk(const Rows& rows, const ReportOptions& options, const Visit& visit)
      : rows_(rows),
        least_(options.least_percent / 100 * static_cast<double>(rows.total(0).period)),
        visit_(visit) {
    std::ranges::copy_if(options.columns, std::back_inserter(keys_), &Column::is_key);
  }

  // NOLINTNEXTLINE(misc-no-recursion): once for each key.
  void walk(std::span<u32> rows, std::size_t depth) const {
    const bool is_leaf = depth + 1 == keys_.size();
    std::vector<Group> groups = groups_of(rows, depth);
    std::ranges::stable_sort(groups, std::greater<>(), &Group::weight);
    for (const Group& group : groups) {
      if (static_cast<double>(group.weight) < least_) break;
      visit_({group.rows[0], depth, is_leaf, sums_of(group.rows)});
      if (!is_leaf) walk(group.rows, depth + 1);
    }
  }

 private:
  struct Group {
    std::span<u32> rows;
    u64 weight = 0;
  };

  // In the order of their texts. Rows whose last texts are alike, such as two static functions,
  // stay apart.
  std::vector<Group> groups_of(std::span<u32> rows, std::size_t depth) const {
    StringPool texts;
    std::vector<std::pair<u32, u32>> ranked;
    for (const u32 row : rows)
      ranked.emplace_back(texts.intern(rows_.text(row, *keys_[depth])), row);
    const auto ranks = texts.ranks();
    for (auto& [text, row] : ranked) text = ranks[text];
    std::ranges::sort(ranked);
    std::vector<Group> groups;
    for (std::size_t at = 0; at < rows.size(); ++at) {
      rows[at] = ranked[at].second;
      if (at == 0 || ranked[at].first != ranked[at - 1].first || depth + 1 == keys_.size())
        groups.push_back({rows.subspan(at, 0)});
      Group& last = groups.back();
      last = {{last.rows.data(), last.rows.size() + 1}, last.weight + rows_.weight(rows[at])};
    }
    return groups;
  }

  std::vector<RowValues> sums_of(std::span<const u32> rows) const {
    std::vector<RowValues> sums(rows_.events().size());
    for (const u32 row : rows) {
      for (std::size_t member = 0; member < sums.size(); ++member) {
        for (const auto figure : {&RowValues::self, &RowValues::samples, &RowValues::user,
                                  &RowValues::kernel, &RowValues::other})
          sums[member].*figure += rows_.values(row, member).*figure;
      }
    }
    return sums;
  }

  const Rows& rows_;
  double least_;
  const Visit& visit_;
  std::vector<const Column*> keys_;
};
}  // namespace

void walk_hierarchy(const Rows& rows, const ReportOptions& options,
                    const std::function<void(const HierarchyLine&)>& visit) {
  std::vector<u32> all(rows.size());
  std::iota(all.begin(), all.end(), 0);
  HierarchyWalk(rows, options, visit).walk(all, 0);
}

}  // namespace pipex::pipeline
