#include "formats/text/runtime_names.h"

#include <algorithm>
#include <array>

#include "formats/bytes.h"

namespace pipex::formats {

bool is_runtime_function(std::string_view name) {
  constexpr std::array<std::string_view, 31> kStarts{
      // C++, Rust and Go.
      "std::", "__gnu_cxx::", "__gthread_", "operator new", "operator delete",
      "core::", "alloc::", "hashbrown::", "__rust_", "runtime.",
      // glibc, and other allocators.
      "malloc", "cfree", "_int_", "__libc_malloc", "__libc_free", "__libc_calloc", "__libc_realloc",
      "__GI_", "tcache_", "unlink_chunk", "sysmalloc", "__mem", "__str", "memcpy", "memmove",
      "memset", "je_", "_rjem_", "mi_", "tc_", "tcmalloc::"};
  constexpr std::array<std::string_view, 17> kRustTypes{
      "u8",  "u16",  "u32",   "u64", "u128", "usize", "i8",   "i16", "i32",
      "i64", "i128", "isize", "f32", "f64",  "bool",  "char", "str"};
  // Python's and Node's names end in their files.
  const auto has = [name](std::string_view part) {
    return name.find(part) != std::string_view::npos;
  };
  if (is_python_function(name))
    return has(":<frozen ") || (has("/lib/python3") && !has("-packages/"));
  if (name.starts_with("JS:")) return has(" node:");
  // Rust's "<alloc::vec::Vec<T> as Clone>::clone" belongs to its type, or to its trait if the type
  // has no path. The methods of built-in types, as in "<[T]>::sort", are the library's.
  while (name.starts_with('<')) {
    name.remove_prefix(1);
    const std::size_t trait = name.find(" as "), end = name.find(">::");
    const std::string_view type = name.substr(0, std::min(trait, end));
    if (end < trait &&
        (type.starts_with('[') || type.starts_with('*') || contains(kRustTypes, type)))
      return true;
    if (end <= trait || type.find("::") != std::string_view::npos) break;
    name.remove_prefix(trait + 4);
  }
  return name == "free" || name == "calloc" || name == "realloc" ||
         std::ranges::any_of(kStarts,
                             [name](std::string_view start) { return name.starts_with(start); });
}

bool is_start_up_function(std::string_view name) {
  constexpr std::array<std::string_view, 5> kRoots{"_start", "clone", "clone3", "__clone",
                                                   "__clone3"};
  return contains(kRoots, name) || starts_program_or_thread(name);
}

bool starts_program_or_thread(std::string_view name) {
  return name == "start_thread" || name == "execute_native_thread_routine" ||
         name.find("libc_start") != std::string_view::npos;
}

bool is_loader(std::string_view file) {
  return file.starts_with("ld-") || file.starts_with("ld.so");
}

bool has_start_up_code(std::string_view file) {
  return is_loader(file) || file.starts_with("libc.so") || file.starts_with("libc-") ||
         file.starts_with("libpthread") || file.starts_with("libstdc++");
}

bool is_lock_function(std::string_view name) {
  constexpr std::array<std::string_view, 39> kStarts{
      // C and C++, which a static binary or inlining puts into the program itself.
      "pthread_", "lll_", "futex_", "sem_post", "new_sem_post", "libc_", "absl::Mutex",
      "absl::CondVar", "absl::synchronization_internal::", "boost::mutex", "boost::unique_lock",
      "boost::lock_guard", "boost::condition_variable",
      // Rust, Go, Java and Python.
      "parking_lot", "lock_api::", "sync.", "internal/sync.", "internal/runtime/syscall.",
      "syscall.", "internal/poll.", "java.util.concurrent.locks.", "jdk.internal.misc.Unsafe.",
      "PyThread_release_lock", "lock_PyThread_release_lock",
      // PostgreSQL.
      "SetLatch", "WakeupOtherProc", "ProcWakeup", "ProcLockWakeup", "ProcReleaseLocks",
      "CleanUpLock", "UnlockTuple", "UnlockRelation", "XactLockTableDelete", "LockRelease",
      "LWLockRelease", "LWLockWakeup", "PGSemaphoreUnlock", "ResourceOwnerRelease",
      "ConditionVariable"};
  constexpr std::array<std::string_view, 6> kMethods{
      "::unlock", "::Unlock", "::unlock_shared", "::notify_one", "::notify_all", "@plt"};
  // "void java.util.concurrent.locks.LockSupport.unpark(java.lang.Thread)"
  if (name.ends_with(')') && name.find(' ') < name.find('('))
    name.remove_prefix(name.find(' ') + 1);
  name.remove_prefix(std::min(name.find_first_not_of("_<"), name.size()));
  return name == "syscall" ||
         std::ranges::any_of(kStarts,
                             [name](std::string_view start) { return name.starts_with(start); }) ||
         std::ranges::any_of(kMethods,
                             [name](std::string_view end) { return name.ends_with(end); });
}

std::string_view managed_runtime_of(std::string_view file) {
  if (file.starts_with("libpython") ||
      (file.starts_with("python") &&
       file.find_first_not_of("0123456789.t", 6) == std::string_view::npos))
    return "Python";
  if (file == "node" || file == "nodejs" || file.starts_with("libnode.so")) return "Node";
  return file == "libjvm.so" ? "Java" : "";
}

bool is_runtime_stub(std::string_view name) {
  return name == "Interpreter" || name.starts_with("StubRoutines") || name.starts_with("Builtin:");
}

// The file after the name tells it from a function in a C++ namespace `py`.
bool is_python_function(std::string_view name) {
  return name.starts_with("py::") && name.find(':', name.rfind("::") + 2) != std::string_view::npos;
}

bool is_idle(std::string_view command, std::string_view function) {
  constexpr std::array<std::string_view, 6> kParts{"idle",        "safe_halt",   "cstate_enter",
                                                   "snooze_loop", "plpar_hcall", "xen_hypercall"};
  return function == "(idle)" || (command.starts_with("swapper") &&
                                  std::ranges::any_of(kParts, [function](std::string_view part) {
                                    return function.find(part) != std::string_view::npos;
                                  }));
}

bool is_own_code(std::string_view name, std::string_view path) {
  const bool is_system_library = path.starts_with('[') || path.starts_with("node:") ||
                                 ((path.starts_with("/lib") || path.starts_with("/usr/lib")) &&
                                  path.find(".so") != std::string_view::npos);
  return !is_system_library && !is_runtime_function(name) && !is_start_up_function(name) &&
         !is_runtime_stub(name) && !name.ends_with("@plt") && name != "(idle)" &&
         name != "(program)" && name != "(garbage collector)";
}

}  // namespace pipex::formats
