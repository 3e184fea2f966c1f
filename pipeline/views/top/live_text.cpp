#include "pipeline/views/top/live_text.h"

#include <fmt/core.h>
#include <algorithm>

#include "formats/text/escape.h"

namespace pipex::pipeline {

std::string live_summary(const LiveTable& table) {
  if (table.samples == 0)
    return table.lost_samples == 0 ? "no samples"
                                   : fmt::format("no samples, {} lost", table.lost_samples);
  std::string text = formats::printable(table.event) + ": ";
  const bool has_waits =
      table.event == name_of(Weighing::wall) || table.event == name_of(Weighing::off_cpu);
  if (table.seconds > 0 && !has_waits)
    text += fmt::format("{:.0f} samples/s, ", table.samples / table.seconds);
  if (table.seconds > 0 && table.counts_nanoseconds && table.event != name_of(Weighing::latency))
    text += fmt::format("{:.2f} {}, ", table.weight / kSecond / table.seconds,
                        has_waits ? "threads" : "CPUs");
  return text + fmt::format("{} lost", table.lost_samples);
}

std::string live_row(const LiveTable& table, u32 function, std::string_view name) {
  constexpr std::size_t kModuleWidth = 20;
  const auto [self, total] = table.functions.value(function);
  const std::string module = formats::printable(table.texts[table.functions[function].module]);
  return fmt::format("{:6.2f}%   {:6.2f}%  {:<{}}  {}", table.percent(self), table.percent(total),
                     formats::first_characters(module, kModuleWidth), kModuleWidth,
                     formats::printable(name));
}

std::string live_table_text(const LiveTable& table, bool children, std::size_t most_rows) {
  std::string text = fmt::format("# {}\n#{}\n", live_summary(table), kLiveHeading.substr(1));
  const std::vector<u32> order = table.ranked_functions(children);
  for (const u32 id : std::span(order).first(std::min(order.size(), most_rows)))
    text += live_row(table, id, table.texts[table.functions[id].name]) + '\n';
  return text + '\n';
}

}  // namespace pipex::pipeline
