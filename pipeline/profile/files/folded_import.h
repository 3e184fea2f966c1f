#pragma once

#include "formats/text/folded.h"
#include "formats/text/lines.h"
#include "pipeline/profile/files/stack_importer.h"

namespace pipex::pipeline {

// Reads a folded file, piece by piece, into a profile. Throws UnusableFile.
class FoldedImport {
 public:
  FoldedImport(const ImportOptions& options, StackImporter& importer, Profile& profile);

  void feed(std::string_view piece) { lines_.feed(piece); }
  // Returns what could have been read another way.
  std::vector<std::string> finish();

 private:
  void add_line(std::string_view line);
  void add_stack(const formats::FoldedEntry& entry);
  Weight weight_of(const formats::Decimal& number);

  const ImportOptions& options_;
  StackImporter& importer_;
  Profile& profile_;
  formats::LineSplitter lines_;
  bool has_stacks_ = false, has_one_number_ = false;
  std::string doubt_;
};

}  // namespace pipex::pipeline
