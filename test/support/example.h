#pragma once
#include "test/support/workspace.h"

namespace pipex::test {
namespace field = formats::field;

// A workspace with a program whose addresses, lines and build IDs do not depend on the compiler.
//
//   app, at 0x7f0000000000         libc.so, at 0x7f1000000000
//   0x1000 main       app.c:10     0x1000 alloc    alloc.c:10
//   0x1100 parse      parse.c:20   0x1100 release  alloc.c:20
//   0x1200 draw       app.c:30
//   0x1300 ui::paint  app.c:40
//
// Each function's next line starts 16 bytes into it. Past the last function, nothing has a name.
class Example : public Workspace {
 public:
  static constexpr u64 kLibraryBase = 0x7f1000000000, kKernelText = 0xffffffff81000000;
  static constexpr const char* kPaint = "_ZN2ui5paintEv";

  Example();

  u64 at(const std::string& function, u64 offset = 4) const;
  // Process 7 is named "app" and has mapped both files. The kernel is not this machine's.
  StreamBuilder started(const StreamBuilder::Options& options = {
                            .fields = field::kCallchain}) const;
  // A sample with a stack such as "main;parse".
  StreamBuilder::SampleFields in(std::string_view stack, u64 period = 1) const;

  // Ten samples whose periods sum to 200:
  //   main;parse;alloc  4 of 20    main;draw;alloc  1 of 40
  //   main;parse        2 of 25    main;draw        3 of 10
  std::string profile() const;
  // One sample in `inner` (line 2 of "source"), inlined in `outer` (3), inlined in `host` (4) of
  // inlined.so, which `main` called.
  std::string inlined_profile() const;
  // One sample in the kernel's `schedule`, which `main` called. Writes the file "kallsyms".
  StreamBuilder kernel_profile() const;
  // Samples in `main` of the tracepoint disk:seek, which prints as "sector=N".
  StreamBuilder seeks(const std::vector<i32>& sectors, u64 more_fields = 0) const;
  // A start whose sample time of 1 s is 1,700,000,000 s on the wall clock.
  StreamBuilder with_wall_clock() const;

  // As `run`, with the workspace's directory taken out of paths.
  std::string printed(const std::string& line, const std::string& input = "") const;
  // A report after a line break, without blanks at the ends of lines or empty lines at its end.
  std::string report(const std::string& flags, const std::string& stream) const;
  // The rows of a report, squeezed.
  std::string table(const std::string& flags, const std::string& stream) const;
  // The message of a line that must exit 2 and print nothing, without "pipex: " and the hint at
  // help.
  std::string refusal(const std::string& line, const std::string& input = "") const;

  Binary app, libc;
};

// One blank between words, and "; " between the lines that are not empty.
std::string squeezed(std::string_view text);
}  // namespace pipex::test
