#include "pipeline/views/top/live_screen.h"

#include <fmt/core.h>
#include <algorithm>

#include "formats/text/escape.h"
#include "formats/text/pattern.h"
#include "formats/text/short_name.h"
#include "pipeline/views/top/live_text.h"

namespace pipex::pipeline {

using LineStyle = Terminal::Style;

void LiveScreen::take(std::shared_ptr<const LiveTable> table) {
  latest_ = std::move(table);
  if (!is_paused_) shown_ = latest_;
}

std::vector<u32> LiveScreen::shown_functions() const {
  std::vector<u32> order = shown_->ranked_functions(children_);
  const auto pattern = formats::Pattern::for_search(filter_);
  std::erase_if(order, [&](u32 id) {
    const auto matches = [&](StringId text) { return pattern.is_found_in(shown_->texts[text]); };
    return !matches(shown_->functions[id].name) && !matches(shown_->functions[id].module);
  });
  order.resize(std::min(order.size(), most_rows_));
  return order;
}

LiveScreen::Choice LiveScreen::choice_of(u32 function) const {
  const auto [name, module] = shown_->functions[function];
  return {std::string(shown_->texts[name]), std::string(shown_->texts[module])};
}

std::size_t LiveScreen::place_of_choice(const std::vector<u32>& shown) const {
  if (!choice_) return 0;
  const auto found = std::ranges::find_if(shown, [this](u32 id) {
    return shown_->texts[shown_->functions[id].name] == choice_->first && choice_of(id) == choice_;
  });
  return found == shown.end() ? 0 : static_cast<std::size_t>(found - shown.begin());
}

void LiveScreen::move(std::ptrdiff_t rows) {
  const std::vector<u32> shown = shown_functions();
  if (shown.empty()) return;
  choice_ = choice_of(shown[std::clamp<std::ptrdiff_t>(
      static_cast<std::ptrdiff_t>(place_of_choice(shown)) + rows, 0, std::ssize(shown) - 1)]);
}

void LiveScreen::edit_filter(std::string_view key) {
  constexpr std::size_t kLongestFilter = 200;
  if (key == "escape") filter_.clear();
  if (key == "escape" || key == "enter") is_typing_ = false;
  if (key == "backspace" && !filter_.empty()) filter_.pop_back();
  if (key.size() == 1 && filter_.size() < kLongestFilter) filter_ += key;
}

bool LiveScreen::press(std::string_view key) {
  const auto page = static_cast<std::ptrdiff_t>(page_);
  if (key == "interrupt" || (key == "q" && !is_typing_)) return false;
  if (is_typing_) {
    edit_filter(key);
  } else if (key == "up" || key == "k" || key == "page-up") {
    move(key == "page-up" ? -page : -1);
  } else if (key == "down" || key == "j" || key == "page-down") {
    move(key == "page-down" ? page : 1);
  } else if (key == "home") {
    choice_.reset();
  } else if (key == "enter") {
    shows_callers_ = !shows_callers_;
    move(0);
  } else if (key == "c") {
    children_ = !children_;
  } else if (key == "/") {
    is_typing_ = true;
    filter_.clear();
  } else if (key == "p" || key == " ") {
    is_paused_ = !is_paused_;
    take(latest_);
  } else if (key == "escape") {
    if (!shows_callers_) filter_.clear();
    shows_callers_ = false;
    choice_.reset();
  }
  return true;
}

// A long name loses its arguments, and then has the function's own name first.
std::string LiveScreen::name_to_fit(u32 function, std::size_t room) const {
  const std::string_view name = shown_->texts[shown_->functions[function].name];
  if (name.size() <= room) return std::string(name);
  if (std::string shortened = formats::short_name(name); shortened.size() <= room) return shortened;
  const formats::NameParts parts(name);
  return parts.own + "  " + parts.scope;
}

std::vector<Terminal::Line> LiveScreen::caller_lines(std::size_t most) const {
  constexpr std::size_t kBeforeName = 12;
  const std::vector<u32> shown = shown_functions();
  if (!shows_callers_ || shown.empty() || most < 2) return {};
  const u32 callee = shown[place_of_choice(shown)];
  const std::size_t room = columns_ - std::min(columns_, kBeforeName);
  std::vector<std::pair<double, u32>> callers;
  for (u32 id = 0; id < shown_->calls.size(); ++id) {
    if (shown_->calls[id].callee == callee)
      callers.emplace_back(-shown_->calls.value(id), shown_->calls[id].caller);
  }
  std::ranges::sort(callers);
  std::vector<Terminal::Line> lines{
      {"Callers of " + formats::printable(name_to_fit(callee, room)), LineStyle::bold}};
  for (const auto& [weight, caller] : std::span(callers).first(std::min(callers.size(), most - 1)))
    lines.push_back({fmt::format("{:6.2f}%  {}", shown_->percent(-weight),
                                 formats::printable(name_to_fit(caller, room)))});
  if (callers.empty())
    lines.push_back({"  No callers: it is an outermost function, or the samples have no stacks."});
  lines.resize(most);
  return lines;
}

std::vector<Terminal::Line> LiveScreen::lines(Terminal::Size size) {
  constexpr std::size_t kOtherLines = 3, kMostCallerLines = 9;
  columns_ = size.columns;
  const std::size_t body = size.rows - std::min(size.rows, kOtherLines);
  const std::vector<Terminal::Line> callers = caller_lines(std::min(body / 2, kMostCallerLines));
  page_ = std::max<std::size_t>(body - callers.size(), 1);
  const std::vector<u32> shown = shown_functions();
  const std::size_t chosen = place_of_choice(shown);
  first_row_ = std::clamp(first_row_, chosen - std::min(chosen, page_ - 1), chosen);

  std::vector<Terminal::Line> lines{
      {fmt::format("{}{}{} | by {}", is_paused_ ? "PAUSED | " : "",
                   filter_.empty() ? "" : "filter: " + formats::printable(filter_) + " | ",
                   live_summary(*shown_), children_ ? "children" : "self")},
      {std::string(kLiveHeading), LineStyle::bold}};
  const std::size_t room = columns_ - std::min(columns_, kLiveHeading.find("Symbol"));
  for (std::size_t place = first_row_; place < std::min(shown.size(), first_row_ + page_); ++place)
    lines.push_back({live_row(*shown_, shown[place], name_to_fit(shown[place], room)),
                     place == chosen ? LineStyle::inverse : LineStyle::plain});
  lines.resize(2 + page_);
  lines.insert(lines.end(), callers.begin(), callers.end());
  lines.push_back({is_typing_
                       ? "Filter: " + formats::printable(filter_) + '_'
                       : "q quit  up/down pick  Enter callers  c self/children  / filter  p pause",
                   LineStyle::bold});
  return lines;
}

}  // namespace pipex::pipeline
