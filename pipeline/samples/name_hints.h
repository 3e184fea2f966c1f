#pragma once

#include <array>
#include <atomic>
#include <boost/unordered/unordered_flat_set.hpp>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "formats/bytes.h"
#include "formats/text/pattern.h"

namespace pipex::pipeline {

// For each value of a flag that matches no name, finds the names that the user may have meant. Once
// all values of a flag have matched, it costs nothing. It is safe from any thread.
class NameHints {
 public:
  // From `focus` on, their values are patterns.
  enum class Flag : u8 { comms, dsos, symbols, symbol_filter, focus, root, show, peek };

  // Comes before any name is tried. A long list is not typed by hand, and gets no hints.
  void expect(Flag flag, const std::vector<std::string>& values);
  // The flag may match either of the two, but only the name is offered.
  void note(Flag flag, std::string_view name, std::string_view alias = {}) {
    Search& search = searches_[static_cast<std::size_t>(flag)];
    if (search.is_open.load(std::memory_order_relaxed)) try_name(flag, name, alias);
  }
  // One for each value that was tried and never matched.
  std::vector<std::string> warnings() const;

 private:
  struct Value {
    bool matches(Flag flag, std::string_view name) const;
    void offer(Flag flag, std::string_view name);
    std::string advice(Flag flag) const;

    std::string text;
    formats::Pattern pattern = {};
    std::vector<std::string> words = {};              // The text, without the syntax of patterns.
    std::map<std::string, std::size_t> nearest = {};  // With the number of edits.
    bool matches_short_name = false;
  };
  struct Search {
    std::atomic<bool> is_open = false;
    std::vector<Value> unmatched;
    boost::unordered_flat_set<std::size_t> tried;  // Hashes.
  };
  void try_name(Flag flag, std::string_view name, std::string_view alias);

  mutable std::mutex mutex_;
  std::array<Search, static_cast<std::size_t>(Flag::peek) + 1> searches_;
  std::size_t flags_ = 0;
};

}  // namespace pipex::pipeline
