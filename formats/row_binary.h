#pragma once

#include <string>
#include <vector>

#include "formats/field_reader.h"
#include "formats/field_writer.h"

// ClickHouse's RowBinary: little-endian numbers, and strings and arrays after their LEB128 sizes.
namespace pipex::formats {

class RowWriter {
 public:
  template <class... Values>
  RowWriter& put(const Values&... values) {
    (put_one(values), ...);
    return *this;
  }
  RowWriter& put_encoded(Bytes columns) {
    out_.put_bytes(columns);
    return *this;
  }
  Bytes bytes() const { return out_.bytes(); }

 private:
  void put_size(u64 size) {
    for (; size >= 0x80; size >>= 7) out_.put(static_cast<u8>(size | 0x80));
    out_.put(static_cast<u8>(size));
  }
  void put_one(std::integral auto number) { out_.put(number); }
  void put_one(std::string_view text) {
    put_size(text.size());
    out_.put_bytes(as_bytes(text));
  }
  template <class Item>
  void put_one(const std::vector<Item>& items) {
    put_size(items.size());
    for (const Item& item : items) put_one(item);
  }

  FieldWriter out_{kHostIsBigEndian};
};

// Throws DecodeError.
class RowReader {
 public:
  explicit RowReader(Bytes bytes) : in_(bytes, 0, kHostIsBigEndian) {}

  template <class... Values>
  void read(Values&... values) {
    (read_one(values), ...);
  }
  // That of an array, of which each item has at least one byte.
  u64 read_size() {
    u64 size = 0;
    for (u8 shift = 0, byte = 0x80; byte >= 0x80 && shift < 64; shift += 7)
      size |= u64{(byte = in_.read<u8>("size")) & 0x7fU} << shift;
    if (size > in_.remaining()) in_.fail("a size goes past the end");
    return size;
  }
  Bytes rest() { return in_.take(in_.remaining(), "rest"); }
  bool is_at_end() const { return in_.remaining() == 0; }

 private:
  template <std::integral Number>
  void read_one(Number& number) {
    number = in_.read<Number>("number");
  }
  void read_one(std::string& text) { text = as_text(in_.take(read_size(), "string")); }
  template <class Item>
  void read_one(std::vector<Item>& items) {
    items.resize(read_size());
    for (Item& item : items) read_one(item);
  }

  FieldReader in_;
};

}  // namespace pipex::formats
