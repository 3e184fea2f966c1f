#include "pipeline/views/script/cell_text.h"

#include "formats/text/csv.h"
#include "formats/text/folded.h"
#include "formats/text/json_writer.h"

namespace pipex::pipeline {
namespace {
std::string stack_part(RowFormat format, std::string_view name) {
  if (format == RowFormat::jsonl) return ',' + formats::json_string(name);
  // The stack has one pair of quotes. Each name is guarded as a cell is, since some spreadsheets
  // split at every semicolon.
  const std::string cell = text_cell(format, formats::folded_name(name));
  return ';' + (cell.starts_with('"') ? cell.substr(1, cell.size() - 2) : cell);
}
}  // namespace

std::string text_cell(RowFormat format, std::string_view text) {
  if (format == RowFormat::jsonl) return formats::json_string(text);
  std::string cell = text.empty() ? "\"\"" : "";
  formats::append_csv_text(cell, text);
  return cell;
}

void NameCells::add(const Name& name, Form form, std::size_t index) {
  if (2 * texts_.size() > most_bytes_) forget();
  const std::string_view plain = name.empty() ? "[unknown]" : name.text;
  const std::string text =
      form == Form::cell ? text_cell(format_, plain) : stack_part(format_, plain);
  if (index >= spans_.size()) spans_.resize(index + 1);
  spans_[index] = {static_cast<u32>(texts_.size()), static_cast<u32>(text.size())};
  texts_ += text;
  charge_.set(texts_.capacity() + vector_bytes(spans_));
}

void NameCells::forget() {
  spans_.clear();
  texts_.clear();
}
}  // namespace pipex::pipeline
