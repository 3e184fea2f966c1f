#pragma once
#include <functional>
#include <memory>

#include "formats/bytes.h"

struct z_stream_s;

namespace pipex::formats {
class GzipWriter {
 public:
  explicit GzipWriter(std::function<void(Bytes)> sink);
  void write(Bytes bytes) { deflate_all(bytes, Part::inner); }
  void finish() { deflate_all({}, Part::last); }

 private:
  enum class Part : u8 { inner, last };
  struct Closer {
    void operator()(z_stream_s* stream) const;
  };
  void deflate_all(Bytes bytes, Part part);

  std::function<void(Bytes)> sink_;
  std::unique_ptr<z_stream_s, Closer> stream_;
  Buffer room_;
};
}  // namespace pipex::formats
