#pragma once

#include <functional>

#include "formats/compression/gzip_writer.h"
#include "pipeline/io/temporary_file.h"
#include "pipeline/store/schema.h"

namespace pipex::pipeline {

// Writes the rows of one window for later upload: a gzip file in which each row is preceded by its
// table number and its size. A stack follows its frames, and the window's own row is last. Stacks
// have no IDs yet, so that row has an array of stack hashes instead of `steps_low` and
// `steps_high`.
class WindowFileWriter {
 public:
  WindowFileWriter();

  void add(schema::Table table, u64 id, Bytes rest_of_row);
  UniqueFd finish();

 private:
  TemporaryFile file_;
  formats::GzipWriter gzip_;
};

// Throws DecodeError if the file is damaged, and then has not visited the window's row.
void for_each_window_row(int file,
                         const std::function<void(schema::Table, u64 id, Bytes row)>& visit);

}  // namespace pipex::pipeline
