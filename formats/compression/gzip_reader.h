#pragma once

#include <functional>
#include <memory>

#include "formats/bytes.h"

struct z_stream_s;

namespace pipex::formats {

// Inflates a gzip file that arrives in pieces, and may have several members. Throws DecodeError.
class GzipReader {
 public:
  explicit GzipReader(std::function<void(Bytes)> sink);
  void feed(Bytes piece);
  // Throws unless the last member was whole.
  void finish() const;

 private:
  struct Closer {
    void operator()(z_stream_s* stream) const;
  };

  std::function<void(Bytes)> sink_;
  std::unique_ptr<z_stream_s, Closer> stream_;
  Buffer room_;
  u64 fed_ = 0;
  bool is_between_members_ = false;
};

}  // namespace pipex::formats
