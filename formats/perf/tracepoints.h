#pragma once
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "formats/bytes.h"

struct tep_handle;

namespace pipex::formats {
// The tracepoint formats of a recording. A format is parsed when its first sample is printed.
class Tracepoints {
 public:
  // Gives the kernel function at an address, and moves the address to its start; empty if none.
  using FindFunction = std::function<std::string(u64& address)>;

  // Throws DecodeError.
  Tracepoints(Bytes tracing_data, u64 offset);

  // The tracing data for some formats of this machine, which are given as tracefs has them.
  static Buffer encode(std::string_view system, const std::vector<std::string>& texts,
                       std::string_view header_page, u32 page_size);
  // The record that carries tracing data in a pipe, with that data after it.
  static Buffer encode_record(Bytes tracing_data);

  // "system:name", or empty if no format has this ID.
  std::string name(u64 id) const;
  // The format as tracefs has it, or empty.
  std::string_view format_text(u64 id) const;
  bool is_foreign() const { return big_endian_ != kHostIsBigEndian; }
  u32 long_size() const { return long_size_; }
  // The fields of one sample's raw data, as the tracepoint's own format prints them.
  std::string describe(u64 id, Bytes raw, const FindFunction& find_function);

 private:
  struct Format {
    std::string system, name, text;
    bool parsed = false;
  };
  void add_format(std::string_view system, std::string_view text);
  void open_library();

  std::map<u64, Format> formats_;
  std::string printk_formats_;
  bool big_endian_ = false;
  int long_size_ = 8;
  std::unique_ptr<tep_handle, void (*)(tep_handle*)> library_{nullptr, nullptr};
};
}  // namespace pipex::formats
