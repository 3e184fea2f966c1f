#pragma once

#include "pipeline/io/text_sink.h"
#include "pipeline/tables/rows.h"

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
  void append(std::span<const u32> rows, TextSink& text) const;

  // The line of a hierarchy that has these figures, by member, and a row's key of this depth.
  std::string level_line(std::span<const RowValues> values, u32 row, std::size_t depth) const;

 private:
  // Rows come sorted, so most have the figures of the one before.
  struct LastFigure {
    std::optional<u64> value;
    std::string text;
  };

  std::string hierarchy_heading() const;
  std::size_t given_width(std::size_t column) const {
    return column < options_.widths.size() ? options_.widths[column] : 0;
  }
  void measure_key(std::size_t column, const std::vector<bool>& is_shown);
  std::string cell(u32 row, std::size_t column) const;
  void pad(std::string& cell, std::size_t column) const;
  std::string figure(u64 value, std::size_t column, std::size_t member) const;
  void append_row(u32 row, std::span<LastFigure> figures, TextSink& text) const;

  const Profile& profile_;
  const ReportOptions& options_;
  const Rows& rows_;
  std::vector<std::size_t> widths_;
  std::vector<std::size_t> key_columns_;
  std::vector<std::vector<std::string>> shared_cells_;  // By column, and padded.
};

}  // namespace pipex::pipeline
