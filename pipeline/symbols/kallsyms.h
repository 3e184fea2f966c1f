#pragma once
#include <deque>
#include <map>
#include <memory>
#include <stop_token>

#include "pipeline/symbols/address_index.h"
#include "pipeline/symbols/symbol_table.h"

namespace pipex::pipeline {
// One kallsyms listing, which the kernel and its modules share.
class Kallsyms {
 public:
  // Some lines, parsed and sorted. Each entry's size is its module's number, and its ref is where
  // its name is.
  struct Piece {
    std::vector<AddressEntry> entries;
    std::vector<char> names;
  };
  // The text, parsed.
  struct Listing {
    std::map<std::string, u64> references;
    std::map<std::string, u32, std::less<>> modules{{"", 0}};
    std::vector<Piece> pieces;

    // Touches nothing but the file. Throws UnusableFile if the text lists no symbols, hides their
    // addresses or needs more than `most_bytes`, and once `stop` is requested.
    static Listing read(int fd, u64 most_bytes, const std::stop_token& stop = {});
  };
  static constexpr u64 kUsualSize = 16 * kMiB;

  Kallsyms(const Storage& storage, Listing listing);
  // For a listing of any size.
  Kallsyms(const Storage& storage, int fd);

  // The address of _text or _stext.
  std::optional<u64> reference(const std::string& name) const;
  bool lists_module(const std::string& module) const { return listing_.modules.contains(module); }
  // The symbols of the module "[name]", or of the kernel itself for an empty name.
  static std::shared_ptr<SymbolTable> table_of(std::shared_ptr<Kallsyms> kallsyms,
                                               const std::string& module);

 private:
  class Table;

  void add(Piece piece);
  bool spill();
  Listing listing_;  // Without its pieces.
  Storage storage_;
  AddressIndex index_;
  std::deque<SpillableArray<char>> names_;  // Of each piece.
  std::vector<u64> name_starts_;
};
}  // namespace pipex::pipeline
