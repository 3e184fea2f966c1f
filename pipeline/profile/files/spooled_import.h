#pragma once

#include "pipeline/io/spool.h"
#include "pipeline/profile/files/file_formats.h"

namespace pipex::pipeline {

// For a format whose parts refer to later ones: gathers the file, and then has it read.
class SpooledImport final : public FileImport {
 public:
  using Read = Result (*)(formats::RandomAccess& file, StackImporter& importer, Ending ending);

  SpooledImport(StackImporter& importer, Read read)
      : importer_(importer), read_(read), spool_(importer.budget()) {}

  void feed(Bytes piece) override { spool_.append(piece); }
  Result finish(Ending ending) override { return read_(*spool_.finish(), importer_, ending); }

 private:
  StackImporter& importer_;
  Read read_;
  Spool spool_;
};

}  // namespace pipex::pipeline
