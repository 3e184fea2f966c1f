#include "pipeline/binaries/this_machine.h"

#include <fmt/core.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "formats/text/lines.h"
#include "formats/text/numbers.h"
#include "pipeline/io/files.h"

namespace pipex::pipeline {
namespace {
utsname system_names() {
  utsname names{};
  ::uname(&names);
  return names;
}

formats::BuildId build_id_in(const std::string& notes_path) {
  return formats::BuildId::from_notes(formats::as_bytes(read_small_file(notes_path)));
}

u64 inode_at(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}
}  // namespace

std::string running_kernel_release() { return system_names().release; }
std::string running_host_name() { return system_names().nodename; }
formats::BuildId running_kernel_build_id() { return build_id_in("/sys/kernel/notes"); }

formats::BuildId running_module_build_id(const std::string& name) {
  return build_id_in(fmt::format("/sys/module/{}/notes/.note.gnu.build-id", name));
}

Buffer running_vdso() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel hands the address over as a number.
  const auto* image = reinterpret_cast<const std::byte*>(::getauxval(AT_SYSINFO_EHDR));
  if (image == nullptr) return {};
  const auto header = formats::load<ElfW(Ehdr)>(image);  // The section headers come last.
  return {image, image + header.e_shoff + u64{header.e_shnum} * header.e_shentsize};
}

bool is_our_mount_namespace(u64 inode) { return inode == inode_at("/proc/self/ns/mnt"); }

bool is_in_other_mount_namespace(i32 pid) {
  const u64 inode = inode_at(fmt::format("/proc/{}/ns/mnt", pid));
  return inode != 0 && !is_our_mount_namespace(inode);
}

i32 innermost_pid(i32 pid) {
  const std::string status = read_small_file(fmt::format("/proc/{}/status", pid));
  for (const auto line : formats::split(status, "\n")) {
    if (line.starts_with("NSpid:"))
      return formats::parse_number<i32>(formats::split(line, " \t").back()).value_or(pid);
  }
  return pid;
}
}  // namespace pipex::pipeline
