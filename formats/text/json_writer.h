#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <string_view>

namespace pipex::formats {

// Printable, as a JSON string with its quotes.
std::string json_string(std::string_view text);

// A number that is formatted already, or any other JSON text.
struct RawJson {
  std::string_view text;
};

// Writes JSON through RapidJSON, and makes every string printable.
class JsonWriter {
 public:
  // `gap` follows each colon and comma.
  explicit JsonWriter(std::string_view gap = "");
  ~JsonWriter();

  JsonWriter& begin_object();
  JsonWriter& end_object();
  JsonWriter& begin_array();
  JsonWriter& end_array();
  JsonWriter& key(std::string_view name);
  // The next key or value starts on a new line.
  JsonWriter& break_line(std::size_t indent = 0);

  JsonWriter& value(std::string_view text);
  JsonWriter& value(RawJson raw);
  JsonWriter& value(std::nullptr_t) { return value(RawJson{"null"}); }
  JsonWriter& value(const char* text) { return value(std::string_view(text)); }
  JsonWriter& value(bool is_true) { return value(RawJson{is_true ? "true" : "false"}); }
  JsonWriter& value(double number);  // Null unless it is finite.
  JsonWriter& value(std::integral auto number) { return value(RawJson{std::to_string(number)}); }

  JsonWriter& field(std::string_view name, const auto& item) { return key(name).value(item); }
  JsonWriter& list(const auto& items) {
    begin_array();
    for (const auto& item : items) value(item);
    return end_array();
  }

  // What was written since the last call. Long lists that are formatted elsewhere may be put after
  // it, into an array that was just begun.
  std::string take();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace pipex::formats
