#pragma once

#include <memory>

#include "formats/errors.h"
#include "pipeline/profile/files/stack_importer.h"

namespace pipex::pipeline {

// Reads one unpacked file, piece by piece, into a profile. Throws UnusableFile and DecodeError.
class FileImport {
 public:
  struct Result {
    std::vector<std::string> doubts = {};             // What could have been read another way.
    std::optional<formats::DecodeError> damage = {};  // The profile has the rest of the file.
  };
  enum class Ending : u8 { whole, cut };

  FileImport() = default;
  FileImport(const FileImport&) = delete;
  FileImport& operator=(const FileImport&) = delete;
  virtual ~FileImport() = default;

  virtual void feed(Bytes piece) = 0;
  virtual Result finish(Ending ending) = 0;
};

// A kind of profile that other tools write.
struct FileFormat {
  // What its samples say beyond their functions' names.
  enum class Holds : u8 { counts, threads, modules, lines, addresses, labels, losses };

  std::string_view name;  // As in "a.txt is a folded file".
  bool (*recognises)(std::string_view start);
  // Null for a format that pipex does not read.
  std::unique_ptr<FileImport> (*start_import)(StackImporter&) = nullptr;
  FlagSet<Holds> holds = {};
  std::string_view how_to_convert = {};
};

// Detects the format from the first few KiB. A file that matches no other format is treated as
// folded stacks.
const FileFormat& format_of_file(std::string_view start);
bool is_folded(const FileFormat& format);

}  // namespace pipex::pipeline
