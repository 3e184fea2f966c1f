#pragma once

#include <span>
#include <string_view>

#include "formats/elf/elf_file.h"
#include "pipeline/core/string_pool.h"
#include "pipeline/samples/sample_batch.h"

// What is known of an address. These point only into their LocationTable and never change, so any
// thread may read them, also after their DSO has been evicted.
namespace pipex::pipeline {

struct Name {
  bool empty() const { return number == 0; }

  std::string_view text = {};
  StringId number = 0;       // In its table, so it can key a cache.
  bool is_printable = true;  // It needs no escaping on a terminal.
};

inline constexpr Name kNoName, kUnknownName{"[unknown]", 1}, kTruncatedName{"[truncated]", 2};

// A DSO as results name it.
struct Module {
  const Name *name = &kUnknownName, *path = &kUnknownName, *build_id = &kNoName;
  const Name* kernel_image =
      &kNoName;  // The path of the vmlinux that names its addresses, if one does.
  std::span<const formats::ElfSegment> segments = {};  // They turn offsets into ELF addresses.
  u32 number = 0;
  bool has_file = false;
  bool may_get_names = false;  // Its addresses with no name are looked up again at the end.
};

// What tells functions of one name apart. Both are empty unless they are asked for.
struct OriginNames {
  const Name *symbol = &kNoName, *source_file = &kNoName;
};

// A symbol of a module, or all of the module's code that has none.
struct NamedFunction {
  const Module* module;
  const Name* name = &kNoName;
  u64 start = 0;
  OriginNames origin = {};
};

struct SourceFrame {
  const Name* function = &kNoName;  // Empty for the outer function, which the symbol table names.
  const Name* file = &kNoName;
  u32 line = 0;
  u32 start_line = 0;  // Of the function.
  OriginNames origin = {};
};

struct Location {
  const Module& module() const { return *function->module; }
  const Name& name() const { return *function->name; }
  // Innermost first; the last is the outer function. Empty where nothing was inlined and no line is
  // known.
  std::span<const SourceFrame> sources() const { return {first_source, source_count}; }

  u64 offset = 0;  // In the file; an address for the kernel and for generated code.
  const NamedFunction* function = nullptr;
  const SourceFrame* first_source = nullptr;
  u32 function_offset = 0;  // Wraps to -1 for the byte before a signal trampoline.
  u32 function_size = 0;    // If it is asked for, and known.
  u16 source_count = 0;
  u16 name_bytes = 0;  // The length of all its names, or the most that fits.
  u32 number = 0;      // In its table.
};

inline constexpr Module kUnknownModule;
inline constexpr NamedFunction kUnknownFunction{&kUnknownModule};
inline constexpr Location kUnmapped{.function = &kUnknownFunction};
inline constexpr NamedFunction kTruncatedFunction{&kUnknownModule, &kTruncatedName};
// That of formats::kTruncatedStack.
inline constexpr Location kTruncated{
    .function = &kTruncatedFunction, .function_offset = ~u32{0}, .name_bytes = 20, .number = 1};

inline bool is_mapped(const Frame& frame) { return frame.location_number != 0; }

// A name is three pointers away. In a loop that does only this, those cache misses overlap.
inline void prefetch_name(const Frame& frame) {
  formats::prefetch(frame.location->name().text.data());
}

}  // namespace pipex::pipeline
