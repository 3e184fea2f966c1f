#pragma once

#include <memory>

#include "pipeline/io/terminal.h"
#include "pipeline/tables/live_table.h"

namespace pipex::pipeline {

// What `top` shows on a terminal, and what its keys do.
class LiveScreen {
 public:
  LiveScreen(bool children, std::size_t most_rows) : children_(children), most_rows_(most_rows) {}

  void take(std::shared_ptr<const LiveTable> table);
  // Returns false at the key that quits.
  bool press(std::string_view key);
  std::vector<Terminal::Line> lines(Terminal::Size size);

 private:
  using Choice = std::pair<std::string, std::string>;  // A name and a module.

  std::vector<u32> shown_functions() const;
  Choice choice_of(u32 function) const;
  std::size_t place_of_choice(const std::vector<u32>& shown) const;
  void move(std::ptrdiff_t rows);
  void edit_filter(std::string_view key);
  std::vector<Terminal::Line> caller_lines(std::size_t most) const;
  std::string name_to_fit(u32 function, std::size_t room) const;

  std::shared_ptr<const LiveTable> shown_ = std::make_shared<LiveTable>(), latest_ = shown_;
  bool children_, is_paused_ = false, is_typing_ = false, shows_callers_ = false;
  std::size_t most_rows_, first_row_ = 0, page_ = 1, columns_ = 0;
  std::string filter_;
  std::optional<Choice> choice_;  // It follows its function as the rows move.
};

}  // namespace pipex::pipeline
