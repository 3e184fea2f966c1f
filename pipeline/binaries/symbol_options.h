#pragma once
#include <string>

namespace pipex::pipeline {
// Where names are looked for, and how much is wanted of them.
struct SymbolOptions {
  std::string symfs;
  std::string kallsyms, vmlinux;
  std::string guest_kallsyms, guest_mount;
  std::string build_id_directory;  // Empty for none.
  bool demangle = true;
  bool inlines = true;
  bool lines = false;
  bool use_debuginfod = false;
  unsigned debuginfod_timeout_s = 10;  // Of silence.
  bool shows_downloads = false;        // On standard error.
  bool sizes = false;                  // Of functions.
  // If not, the addresses in a function that differ in nothing else share one location.
  bool offsets = true;
  bool origins = false;  // Their symbols, and the files that define them. It needs `lines`.
  // Names of generated code can be corrected until the result is written, as in a profile.
  bool revises_names = false;

  bool needs_sources() const { return inlines || lines; }
  // With the build-id cache and the debuginfod servers that the environment names.
  static SymbolOptions from_environment();
};
}  // namespace pipex::pipeline
