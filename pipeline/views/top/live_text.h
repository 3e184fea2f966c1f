#pragma once

#include "pipeline/tables/live_table.h"

namespace pipex::pipeline {

// What the screen and the printed tables of `top` say alike. All of it is printable.

// "cpu-clock: 1998 samples/s, 2.00 CPUs, 12 lost"
std::string live_summary(const LiveTable& table);
constexpr std::string_view kLiveHeading = "   Self  Children  Shared Object         Symbol";
std::string live_row(const LiveTable& table, u32 function, std::string_view name);
std::string live_table_text(const LiveTable& table, bool children, std::size_t most_rows);

}  // namespace pipex::pipeline
