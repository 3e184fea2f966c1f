#include "pipeline/binaries/dso.h"

#include <algorithm>

namespace pipex::pipeline {
namespace {
bool is_anonymous(const formats::MmapRecord& map) {
  const auto path = map.path;
  return path.empty() || path == "//anon" || path.starts_with("/dev/zero") ||
         path.starts_with("/anon_hugepage") || path == "[heap]" || path.starts_with("[stack") ||
         path.starts_with("[anon") || path.starts_with("/SYSV") ||
         ((map.flags & formats::MmapRecord::kHugePages) != 0 && map.build_id.empty());
}

bool is_jitted_path(std::string_view path) {
  return base_name_of(path).starts_with("jitted-") && path.ends_with(".so");
}

void describe_kernel_map(const formats::MmapRecord& map, DsoOrigin& origin) {
  const auto path = map.path;
  const auto name_end = path.find(']');
  // Old recorders cut the name short, and a vmlinux is named by its path.
  if (path.starts_with("[kernel.kallsyms") || path.starts_with("[guest.kernel.kallsyms") ||
      base_name_of(path).starts_with("vmlinux")) {
    origin.kind = DsoKind::kernel;
    origin.path =
        name_end == std::string_view::npos ? "[kernel.kallsyms]" : path.substr(0, name_end + 1);
    origin.reference_symbol = name_end == std::string_view::npos ? "" : path.substr(name_end + 1);
  } else {
    origin.kind =
        path.starts_with('/') || path.starts_with('[') ? DsoKind::module : DsoKind::special;
  }
  origin.reference_address = map.file_offset;
}
}  // namespace

DsoOrigin describe_map(const formats::MmapRecord& map, i32 machine) {
  constexpr std::string_view kDeleted = " (deleted)";
  DsoOrigin origin;
  origin.machine = machine;
  origin.path = map.path;
  origin.was_deleted = map.path.ends_with(kDeleted);
  if (origin.was_deleted) origin.path.resize(map.path.size() - kDeleted.size());
  origin.build_id = map.build_id;
  origin.identity = map.identity;
  origin.pid = map.pid;
  origin.start = origin.latest_start = map.start;
  origin.latest_end = map.start + map.size;
  origin.size = map.size;
  origin.file_offset = map.file_offset;
  if (formats::is_kernel(map.mode)) {
    describe_kernel_map(map, origin);
  } else if (is_anonymous(map)) {
    origin.kind = DsoKind::anonymous;
    origin.identity = {};
  } else if (map.path == "[vdso]" || map.path.starts_with("/tmp/perf-vdso.so-")) {
    origin.kind = DsoKind::vdso;  // `perf inject` names it after a copy that is long gone.
    origin.path = "[vdso]";
  } else if (map.path.starts_with('[')) {
    origin.kind = DsoKind::special;
  } else if (is_jitted_path(map.path)) {
    origin.identity = {};  // perf makes it up.
  }
  return origin;
}

bool Dso::is_jitted_file() const { return kind == DsoKind::file && is_jitted_path(path); }

std::string Dso::short_name() const {
  if (kind != DsoKind::file && kind != DsoKind::module) return path;
  std::string name(base_name_of(path));
  if (kind == DsoKind::file || name.starts_with('[')) return name;
  name.resize(std::min(name.size(), name.rfind(".ko")));
  std::ranges::replace(name, '-', '_');
  return '[' + name + ']';
}
}  // namespace pipex::pipeline
