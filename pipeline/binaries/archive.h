#pragma once

#include "pipeline/binaries/debug_file_finder.h"
#include "pipeline/binaries/jit_files.h"

namespace pipex::pipeline {
// Copies the files that name a DSO's symbols into the layout of perf's build-id cache.
class Archive {
 public:
  struct Parts {
    BinaryFinder& finder;
    MemoryBudget& budget;
    Messages& messages;
  };

  Archive(const Parts& parts, std::string directory);

  // Does nothing for a DSO that it has seen. Write errors are thrown.
  void add(Dso& dso);
  // Copies a process's perf map if it has one, and the jitdump at `dump_path` if that is not empty.
  // These grow, so `finish` copies them again.
  void add_generated_code(const JitFiles& files, const std::shared_ptr<JitProcess>& writer,
                          const std::string& dump_path);
  void finish(const JitFiles& files);

 private:
  // Returns the entry's directory.
  std::string make_entry(const Dso& dso, const formats::BuildId& id) const;
  void add_without_id(const Dso& dso, formats::RandomAccess& file);
  void copy(formats::RandomAccess& file, const std::string& path, mode_t mode);
  // These return whether there was such a file.
  bool copy_generated_code(const JitFiles& files, JitProcess& writer, const std::string& dump_path);
  bool copy_anew(const std::string& source, const std::string& path);

  Parts parts_;
  std::string directory_;
  std::map<std::string, std::string> copies_by_link_;
  std::map<std::pair<i32, std::string>, std::shared_ptr<JitProcess>> generated_;
};
}  // namespace pipex::pipeline
