#pragma once

#include "pipeline/views/report/rows.h"

namespace pipex::pipeline {

// Lays out the rows of one section, and the heads of their columns.
class RowText {
 public:
  // The columns are as wide as the `shown` rows need.
  RowText(const Profile& profile, const ReportOptions& options, const Rows& rows,
          std::span<const u32> shown);

  // The heads, and for aligned columns the dots under them.
  std::string heading() const;
  // A line for each of these shown rows. Safe from any thread.
  void append(std::span<const u32> rows, std::string& text) const;

 private:
  // Rows come sorted, so most have the figures of the one before.
  struct LastFigure {
    std::optional<u64> value;
    std::string text;
  };

  std::size_t measure_key(std::size_t column, const std::vector<bool>& is_shown);
  std::string cell(u32 row, const Column& key) const;
  std::string figure(u64 value, const Column& column, std::size_t member) const;
  void append_row(u32 row, std::span<LastFigure> figures, std::string& text) const;

  const Profile& profile_;
  const ReportOptions& options_;
  const Rows& rows_;
  std::vector<std::size_t> widths_;
  std::vector<std::vector<std::string>> shared_cells_;  // By column, and padded.
};

}  // namespace pipex::pipeline
