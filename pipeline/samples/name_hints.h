#pragma once

#include <array>
#include <atomic>
#include <boost/unordered/unordered_flat_set.hpp>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "formats/bytes.h"

namespace pipex::pipeline {

// For a flag that matches no name, finds the names that the user may have meant. Once a flag has
// matched, it costs nothing. It is safe from any thread.
class NameHints {
 public:
  enum class Flag : u8 { comms, dsos, symbols, symbol_filter, focus, root, show, peek };

  // Comes before any name is tried. `texts` are the flag's names or patterns.
  void expect(Flag flag, std::vector<std::string> texts);
  void note(Flag flag, std::string_view name, bool matches) {
    Search& search = searches_[static_cast<std::size_t>(flag)];
    if (search.is_open.load(std::memory_order_relaxed)) note(search, name, matches);
  }
  // One for each flag that was tried and never matched.
  std::vector<std::string> warnings() const;

 private:
  struct Search {
    std::atomic<bool> is_open = false;
    std::vector<std::string> texts, words;         // The second are without the syntax of patterns.
    boost::unordered_flat_set<std::size_t> tried;  // Hashes.
    // By the number of edits, and then the shortest first.
    std::set<std::tuple<std::size_t, std::size_t, std::string>> nearest;
  };
  void note(Search& search, std::string_view name, bool matches);

  mutable std::mutex mutex_;
  std::array<Search, static_cast<std::size_t>(Flag::peek) + 1> searches_;
};

}  // namespace pipex::pipeline
