#pragma once

#include "pipeline/io/spool.h"
#include "pipeline/profile/files/file_formats.h"

namespace pipex::pipeline {

// For a format whose parts refer to later ones: gathers the file, and then has it read.
class SpooledImport final : public FileImport {
 public:
  using Read = Result (*)(formats::RandomAccess& file, const Parts& parts, Ending ending);

  SpooledImport(const Parts& parts, Read read) : parts_(parts), read_(read), spool_(parts.budget) {}

  void feed(Bytes piece) override { spool_.append(piece); }
  Result finish(Ending ending) override { return read_(*spool_.finish(), parts_, ending); }

 private:
  Parts parts_;
  Read read_;
  Spool spool_;
};

}  // namespace pipex::pipeline
