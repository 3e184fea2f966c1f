#include "formats/text/json_reader.h"

#include <fmt/core.h>
#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <cmath>

#include "formats/errors.h"

namespace pipex::formats {
namespace {

// The stream that RapidJSON reads, with the names that it asks for.
class JsonFileStream {
 public:
  using Ch = char;

  explicit JsonFileStream(RandomAccess& file) : file_(file) {}

  char Take() {
    if (rest_.empty()) fill();
    ++taken_;
    if (rest_.empty()) return '\0';
    const char next = rest_[0];
    rest_.remove_prefix(1);
    return next;
  }
  // RapidJSON's decoder takes one byte ahead.
  std::size_t Tell() const { return taken_ - 1; }

  u64 last_item_at = 0;

 private:
  void fill() {
    if (end_ - last_item_at > 4 * kMiB)
      throw DecodeError(last_item_at, "a JSON value is over the limit of 4 MiB");
    piece_ = file_.read(end_, std::min(64 * kKiB, file_.size() - end_));
    end_ += piece_.size();
    rest_ = as_text(piece_);
  }

  RandomAccess& file_;
  Buffer piece_;
  std::string_view rest_;
  u64 end_ = 0, taken_ = 0;
};

class JsonPathFollower : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonPathFollower> {
 public:
  using Kind = JsonItem::Kind;

  JsonPathFollower(JsonFileStream& stream, const std::function<void(const JsonItem&)>& visit)
      : stream_(stream), visit_(visit) {}

  bool Default() { return give(Kind::other); }
  bool Int(int value) { return Double(value); }
  bool Uint(unsigned value) { return Double(value); }
  bool Int64(i64 value) { return Double(static_cast<double>(value)); }
  bool Uint64(u64 value) { return Double(static_cast<double>(value)); }
  bool Double(double value) { return give(Kind::number, {}, value); }
  bool String(const char* text, unsigned size, bool /*copy*/) {
    return give(Kind::string, {text, size});
  }
  bool StartObject() { return enter(""); }
  bool StartArray() { return enter("[]"); }
  bool EndObject(unsigned /*count*/) { return leave(); }
  bool EndArray(unsigned /*count*/) { return leave(); }
  bool Key(const char* text, unsigned size, bool /*copy*/) {
    constexpr unsigned kLongestKey = 64;  // No reader asks for a longer one.
    path_.resize(starts_.back());
    path_.append(path_.empty() ? "" : ".").append(text, std::min(size, kLongestKey));
    return true;
  }

 private:
  bool give(Kind kind, std::string_view text = {}, double number = 0) {
    stream_.last_item_at = stream_.Tell();
    visit_({path_, kind, text, number, stream_.last_item_at});
    return true;
  }
  bool enter(std::string_view step) {
    constexpr std::size_t kDeepest = 64;
    if (starts_.size() == kDeepest)
      throw DecodeError(stream_.Tell(), "the JSON is nested deeper than the limit of 64 levels");
    give(Kind::start);
    starts_.push_back(path_.size());
    path_ += step;
    return true;
  }
  bool leave() {
    path_.resize(starts_.back());
    starts_.pop_back();
    return give(Kind::end);
  }

  JsonFileStream& stream_;
  const std::function<void(const JsonItem&)>& visit_;
  std::string path_;
  std::vector<std::size_t> starts_;  // The length of the path at each open object or array.
};

}  // namespace

u32 JsonItem::index_below(u64 end) const {
  if (kind != Kind::number || number < 0 || number != std::floor(number) ||
      number >= static_cast<double>(std::min<u64>(end, ~u32{0})))
    throw DecodeError(offset, fmt::format("{} refers to nothing in the file", path));
  return static_cast<u32>(number);
}

void read_json(RandomAccess& file, const std::function<void(const JsonItem&)>& visit) {
  JsonFileStream stream(file);
  // A number at the very end of a cut file may lack digits.
  const std::function<void(const JsonItem&)> visit_whole = [&](const JsonItem& item) {
    if (item.kind != JsonItem::Kind::number || item.offset < file.size()) visit(item);
  };
  JsonPathFollower follower(stream, visit_whole);
  rapidjson::EncodedInputStream<rapidjson::UTF8<>, JsonFileStream> text(stream);
  if (const auto result = rapidjson::Reader().Parse(text, follower); result.IsError())
    throw DecodeError(
        result.Offset(),
        stream.Tell() >= file.size()
            ? "the JSON is cut short"
            : fmt::format("broken JSON: {}", rapidjson::GetParseError_En(result.Code())));
}

bool is_json_with_key(std::string_view start, std::initializer_list<std::string_view> keys) {
  const Bytes bytes = as_bytes(start);
  MemoryImage image(Buffer(bytes.begin(), bytes.end()));
  bool has_key = false;
  try {
    read_json(image, [&](const JsonItem& item) { has_key |= contains(keys, item.path); });
  } catch (const DecodeError&) {
    // It is only the start of a document, or none.
  }
  return has_key;
}

}  // namespace pipex::formats
