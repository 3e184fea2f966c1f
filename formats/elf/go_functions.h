#pragma once

#include <optional>

#include "formats/elf/go_layout.h"

namespace pipex::formats {

// The function table that the Go runtime needs, and that stripping therefore leaves. It reads the
// layouts of Go 1.16 and later. Throws UnusableFile.
class GoFunctions {
 public:
  struct Function {
    u64 start, fields;
  };  // `fields` is where its record goes on after the address.

  // Null if the file has none.
  static std::shared_ptr<GoFunctions> of(const ElfFile& file);
  explicit GoFunctions(const GoLayout& layout);

  std::optional<Function> function_at(u64 address);
  std::string name_of(const Function& function);
  // Of the innermost code, which may be inlined. An empty file if it is not known.
  std::pair<std::string, u32> line_at(const Function& function, u64 address);
  // Of its `func` keyword. Zero before Go 1.20.
  u32 start_line_of(const Function& function) {
    return has_start_lines_ ? static_cast<u32>(field(function, kStartLine)) : 0;
  }
  // How far the function has moved the stack pointer by then.
  std::optional<u32> frame_size_at(const Function& function, u64 address) {
    return value_at(field(function, kFrameTable), function, address);
  }
  // These two are false before Go 1.17. The first holds for a function that has no caller.
  bool is_outermost(const Function& function) { return (flags_of(function) & 1) != 0; }
  // It sets the stack pointer in a way that its unwind table does not describe.
  bool switches_stack(const Function& function) { return (flags_of(function) & 2) != 0; }

 private:
  // The fields of a function's record, of four bytes each.
  enum Field : u8 {
    kName = 0,
    kFrameTable = 3,
    kFileTable = 4,
    kLineTable = 5,
    kFirstFile = 7,
    kStartLine = 8
  };

  u64 number_at(u64 position, unsigned size) {
    return SectionCursor(pages_, table_, position).number(size);
  }
  u64 field(const Function& function, Field which) {
    return number_at(function.fields + u64{4} * which, 4);
  }
  u64 flags_of(const Function& function) {
    return number_at(function.fields + u64{4} * (kStartLine + (has_start_lines_ ? 1 : 0)) + 1, 1);
  }
  u64 start_of(u64 index) {
    return text_start_ + number_at(index_ + 2 * index * entry_size_, entry_size_);
  }
  std::optional<u32> value_at(u64 table, const Function& function, u64 address);

  PagedSection table_;
  PageCache pages_{64 * kKiB};
  unsigned entry_size_ = 4;
  bool has_start_lines_ = false;
  u64 instruction_size_ = 1, count_ = 0, text_start_ = 0;
  u64 names_ = 0, unit_files_ = 0, file_names_ = 0, value_tables_ = 0,
      index_ = 0;  // Places in the table.
};

}  // namespace pipex::formats
