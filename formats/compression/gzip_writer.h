#pragma once
#include <functional>
#include <memory>

#include "formats/bytes.h"

struct z_stream_s;

namespace pipex::formats {
class GzipWriter {
 public:
  explicit GzipWriter(std::function<void(Bytes)> sink);
  void write(Bytes bytes) { deflate_all(bytes, false); }
  void finish() { deflate_all({}, true); }

 private:
  struct Closer {
    void operator()(z_stream_s* stream) const;
  };
  void deflate_all(Bytes bytes, bool is_last);

  std::function<void(Bytes)> sink_;
  std::unique_ptr<z_stream_s, Closer> stream_;
  Buffer room_;
};
}  // namespace pipex::formats
