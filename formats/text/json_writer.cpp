#include "formats/text/json_writer.h"

#include <fmt/core.h>
#include <rapidjson/writer.h>
#include <cmath>
#include <utility>

#include "formats/text/escape.h"

namespace pipex::formats {

// RapidJSON's writers have either no line breaks or one after every value, so they are added here.
struct JsonText {
  using Ch = char;

  // NOLINTBEGIN(readability-identifier-naming): RapidJSON's names.
  void Put(char c) { std::exchange(starts_item, false) ? start_item(c) : text.push_back(c); }
  static void Flush() {}
  // NOLINTEND(readability-identifier-naming)

  void start_item(char c) {
    const bool is_separator = c == ',' || c == ':';
    if (!is_separator) text += std::exchange(line_break, "");
    text += c;
    if (is_separator) text += line_break.empty() ? gap : std::exchange(line_break, "");
  }

  std::string text, gap, line_break;
  bool starts_item = false;
};

namespace {
void write_string(rapidjson::Writer<JsonText>& writer, std::string_view text) {
  const std::string shown = printable(text);
  writer.String(shown.data(), static_cast<rapidjson::SizeType>(shown.size()));
}

}  // namespace

std::string json_string(std::string_view text) {
  JsonText output;
  rapidjson::Writer writer(output);
  write_string(writer, text);
  return std::move(output.text);
}

struct JsonWriter::State {
  rapidjson::Writer<JsonText>& next_item() {
    output.starts_item = true;
    return writer;
  }

  JsonText output;
  rapidjson::Writer<JsonText> writer{output};
};

JsonWriter::JsonWriter(std::string_view gap) : state_(std::make_unique<State>()) {
  state_->output.gap = gap;
}
JsonWriter::~JsonWriter() = default;

JsonWriter& JsonWriter::begin_object() {
  state_->next_item().StartObject();
  return *this;
}

JsonWriter& JsonWriter::end_object() {
  state_->writer.EndObject();
  return *this;
}

JsonWriter& JsonWriter::begin_array() {
  state_->next_item().StartArray();
  return *this;
}

JsonWriter& JsonWriter::end_array() {
  state_->writer.EndArray();
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) { return value(name); }

JsonWriter& JsonWriter::break_line(std::size_t indent) {
  state_->output.line_break = '\n' + std::string(indent, ' ');
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  write_string(state_->next_item(), text);
  return *this;
}

JsonWriter& JsonWriter::value(RawJson raw) {
  // The writer copies character by character, and needs only the first to place the value.
  const std::size_t first = std::min<std::size_t>(raw.text.size(), 1);
  state_->next_item().RawValue(raw.text.data(), first, rapidjson::kNumberType);
  state_->output.text.append(raw.text, first);
  return *this;
}

JsonWriter& JsonWriter::value(double number) {
  return std::isfinite(number) ? value(RawJson{fmt::format("{}", number)}) : value(nullptr);
}

std::string JsonWriter::take() { return std::exchange(state_->output.text, ""); }

}  // namespace pipex::formats
