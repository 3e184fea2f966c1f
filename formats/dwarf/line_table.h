#pragma once

#include "formats/dwarf/dwarf_unit.h"

namespace pipex::formats {

// The line program of one unit. No row is kept: listing leaves a mark every few hundred rows, and a
// lookup runs the program from there. Throws UnusableFile. The unit must outlive it.
class LineTable {
 public:
  // A row, and where the program goes on after it.
  struct Row {
    u64 position = 0, address = 0;
    u32 file = 1, line = 1;
  };
  using VisitStretch = std::function<void(const Row& first, u64 end_address)>;

  // The unit must have a line program.
  LineTable(PageCache& pages, const DwarfUnit& unit);

  // Stretches of up to `most_rows`.
  void for_each_stretch(std::size_t most_rows, const VisitStretch& visit) const;
  // For an address in the stretch that starts with `first`.
  Row row_at(const Row& first, u64 address) const;
  // With its directory. Empty if there is no such file.
  std::string file_name(u64 index) const;
  u64 memory_use() const {
    return sizeof(*this) + (directories_.capacity() + files_.capacity()) * sizeof(Path);
  }

 private:
  enum class Step : u8 { row, end_of_sequence, end_of_program };
  struct Path {
    DwarfValue name;
    u64 directory = 0;
  };

  void read_paths(SectionCursor& cursor, std::vector<Path>& paths) const;
  void read_old_paths(SectionCursor& cursor);
  Step step(SectionCursor& cursor, Row& row) const;

  PageCache& pages_;
  const DwarfUnit& unit_;
  DwarfUnit::Sizes sizes_;
  u64 program_start_ = 0, end_ = 0;
  u8 address_step_ = 1, line_range_ = 1, first_special_ = 1;
  int line_base_ = 0;
  std::array<u8, 256> operand_counts_{};
  std::vector<Path> directories_, files_;
};

}  // namespace pipex::formats
