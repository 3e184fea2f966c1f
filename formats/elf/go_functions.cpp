#include "formats/elf/go_functions.h"

#include "formats/errors.h"

namespace pipex::formats {

std::shared_ptr<GoFunctions> GoFunctions::of(const ElfFile& file) {
  const auto layout = GoLayout::of(file);
  return layout ? std::make_shared<GoFunctions>(*layout) : nullptr;
}

GoFunctions::GoFunctions(const GoLayout& layout)
    : table_(layout.table), text_start_(layout.text_start) {
  SectionCursor cursor(pages_, table_, 0);
  const u64 magic = cursor.number(4);
  cursor.skip(2);
  instruction_size_ = cursor.byte();
  const unsigned word_size = cursor.byte();
  if ((magic != kGo116 && magic != kGo118 && magic != kGo120) || (word_size != 4 && word_size != 8))
    throw UnusableFile("its Go function table has an unknown layout");
  has_start_lines_ = magic == kGo120;
  count_ = std::min(cursor.number(word_size), table_.size);
  cursor.skip(word_size);  // The number of files.
  if (magic == kGo116) {
    entry_size_ = word_size;
  } else {
    cursor.skip(word_size);  // The start of the text, or nothing.
  }
  for (u64* place : {&names_, &unit_files_, &file_names_, &value_tables_, &index_})
    *place = cursor.number(word_size);
}

std::optional<GoFunctions::Function> GoFunctions::function_at(u64 address) {
  // The index has one more start, at which the last function ends.
  if (count_ == 0 || address < start_of(0) || address >= start_of(count_)) return std::nullopt;
  u64 low = 0;
  for (u64 high = count_; high - low > 1;) {
    const u64 middle = low + (high - low) / 2;
    (start_of(middle) <= address ? low : high) = middle;
  }
  return Function{
      start_of(low),
      index_ + number_at(index_ + (2 * low + 1) * entry_size_, entry_size_) + entry_size_};
}

std::string GoFunctions::name_of(const Function& function) {
  return SectionCursor(pages_, table_, names_ + field(function, kName)).text();
}

// A table is pairs of a change in the value, zigzag encoded, and the instructions that it lasts
// for.
std::optional<u32> GoFunctions::value_at(u64 table, const Function& function, u64 address) {
  if (table == 0) return std::nullopt;
  SectionCursor cursor(pages_, table_, value_tables_ + table);
  u32 value = ~u32{0};
  for (u64 end = function.start; end <= address;) {
    const auto change = static_cast<u32>(cursor.unsigned_leb());
    if (change == 0 && end != function.start) return std::nullopt;
    value += -(change & 1) ^ (change >> 1);
    end += cursor.unsigned_leb() * instruction_size_;
  }
  return value;
}

std::pair<std::string, u32> GoFunctions::line_at(const Function& function, u64 address) {
  const auto file = value_at(field(function, kFileTable), function, address);
  const auto line = value_at(field(function, kLineTable), function, address);
  if (!file || !line || *file == ~u32{0}) return {};
  const u64 name = number_at(unit_files_ + 4 * (field(function, kFirstFile) + *file), 4);
  return name == ~u32{0}
             ? std::pair<std::string, u32>()
             : std::pair(SectionCursor(pages_, table_, file_names_ + name).text(), *line);
}

}  // namespace pipex::formats
