#include <sys/auxv.h>

#include <csignal>

#include "test/support/this_host.h"
#include "test/support/workspace.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(binary_finder_test, Workspace)

namespace {
// The stack of one sample, then the reason in brackets if it has no name.
std::string naming(const Workspace& workspace, StreamBuilder stream, u64 ip,
                   const std::string& flags = "", i32 pid = 7) {
  const Outcome outcome = workspace.shell(
      "pipex export --format folded " + flags + " | sed 's/.*;//; s/ 1$//' | tr -d '\\n'",
      stream.sample({.pid = pid, .ip = ip}).pipe());
  const auto reason = outcome.err.rfind(" (");
  return outcome.out + (reason == std::string::npos
                            ? ""
                            : outcome.err.substr(reason, outcome.err.size() - reason - 1));
}
}  // namespace

BOOST_AUTO_TEST_CASE(what_is_at_the_path_must_be_a_regular_elf_file) {
  run("mkfifo fifo; mkdir folder; echo text >text");
  const auto at = [this](const char* name) {
    return naming(*this, StreamBuilder().map({7, 0x1000, 0x1000, 0, path(name)}), 0x1004);
  };
  BOOST_TEST(at("absent") == "[absent] (not found)");
  BOOST_TEST(at("fifo") == "[fifo] (not a regular file)");
  BOOST_TEST(at("folder") == "[folder] (Is a directory)");
  BOOST_TEST(at("text") == "[text] (not an ELF file)");
}

BOOST_AUTO_TEST_CASE(a_file_that_changed_after_the_recording_gives_no_names) {
  const Binary a = library("a.so", {"work"});
  write("in", StreamBuilder().map(a.code()).sample({.ip = a.at("work")}).pipe());
  BOOST_TEST(run("pipex export --format folded -i in") == ":7;work 1\n");
  BOOST_TEST(run("cp -p a.so b.so; sleep 0.02; cp -p b.so a.so; pipex export --format folded -i in "
                 "2>&1") ==
             ":7;[a.so] 1\npipex: warning: symbols are missing for a.so (changed since it was "
             "mapped)\n");
}

BOOST_AUTO_TEST_CASE(a_link_in_perfs_cache_does_not_hide_that_a_file_was_overwritten) {
  const Binary a = library("a.so", {"work"}, "-Wl,--build-id=0x0123456789abcdef");
  library("b.so", {"other"}, "-Wl,--build-id=0xfedcba9876543210");
  write("in", StreamBuilder().map(a.code()).sample({.ip = a.at("work")}).pipe());
  const std::string cached = ".debug" + a.path;
  run("sleep 0.02; mkdir -p " + cached + "/{0123456789abcdef,1111}; cp b.so " + cached +
      "/1111/elf; ln a.so " + cached + "/0123456789abcdef/elf");
  BOOST_TEST(run("pipex export --format folded -i in") == ":7;work 1\n");
  BOOST_TEST(run("cp -p b.so a.so; pipex export --format folded -i in") == ":7;[a.so] 1\n");
}

BOOST_AUTO_TEST_CASE(another_hosts_recording_needs_a_build_id_or_symfs) {
  const Binary a = library("a.so", {"work"});
  auto with_id = a.code(8);
  with_id.build_id = a.build_id;
  StreamBuilder stream;
  stream.feature(formats::feature::kHostname, "elsewhere.invalid").map(a.code()).map(with_id);
  stream.sample({.ip = a.at("work")}).sample({.pid = 8, .ip = a.at("work")});
  BOOST_TEST(rows(stream.pipe()) == "1 ?; 1 work");
  BOOST_TEST(rows(stream.pipe(), "-s sym --symfs /") == "2 work");
}

BOOST_AUTO_TEST_CASE(two_files_with_one_build_id_keep_their_own_names) {
  const std::string one_id = "-Wl,--build-id=0x1122334455667788";
  const Binary a = library("a.so", {"of_a"}, one_id);
  const Binary b = library("b.so", {"of_b"}, one_id);
  StreamBuilder stream;
  stream.map(a.code())
      .map(b.code(8))
      .sample({.ip = a.at("of_a")})
      .sample({.pid = 8, .ip = b.at("of_b")});
  const std::string injected = run("pipex inject --archive kept; rm a.so b.so", stream.pipe());
  BOOST_TEST(rows(injected, "-s sym --buildid-dir kept") == "1 of_a; 1 of_b");
  // The recording gives the first one's ID to a file that is another.
  run("rm -r kept/" + b.path);
  library("b.so", {"of_b"});
  BOOST_TEST(rows(injected, "-s sym --buildid-dir kept") == "1 ?; 1 of_a");
}

BOOST_AUTO_TEST_CASE(a_binary_with_no_build_id_is_archived_for_its_recording_alone) {
  const Binary a = library("a.so", {"work"}, "-Wl,--build-id=none");
  const auto from = [&a](const std::string& host) {
    return StreamBuilder()
        .feature(formats::feature::kHostname, host)
        .map(a.code())
        .sample({.ip = a.at("work")})
        .pipe();
  };
  const std::string other = from("two.invalid");
  const std::string injected =
      run("pipex inject --symfs / --archive kept; rm a.so; mv kept moved", from("one.invalid"));
  BOOST_TEST(rows(injected, "-s sym --buildid-dir moved") == "1 work");
  BOOST_TEST(rows(other, "-s sym --buildid-dir moved") == "1 ?");
}

BOOST_AUTO_TEST_CASE(a_version_replaced_while_recording_does_not_take_its_successors_id) {
  const Binary a = library("a.so", {"work"});
  auto earlier = a.code();
  earlier.inode = 1;
  StreamBuilder stream;
  stream.build_id(a.build_id, a.path).map(earlier).map(a.code(8));
  stream.sample({.ip = a.at("work")})
      .sample({.pid = 8, .ip = a.at("work"), .time = 3'600'000'000'000});
  run("pipex inject -o in", stream.pipe());
  // Only a file system that keeps times of birth can tell.
  const bool can_tell = run("stat -c %W a.so") != "0\n";
  BOOST_TEST(rows("", "-i in -s comm,sym") ==
             (can_tell ? "1 :7 ?; 1 :8 work" : "1 :7 work; 1 :8 work"));
}

BOOST_AUTO_TEST_CASE(a_replaced_version_has_no_names_in_any_copy_of_the_recording,
                     *needs_perf_events()) {
  StreamBuilder stream = of_this_host();
  run("sleep 0.1");
  const Binary a = library("a.so", {"work"});
  auto earlier = a.code();
  earlier.inode = 1;
  stream.build_id(a.build_id, a.path).map(earlier).sample({.ip = a.at("work")});
  run("sleep 0.1");
  now_on(stream).map(a.code(8)).sample({.pid = 8, .ip = a.at("work")});
  run("pipex inject -o in; touch -d '+1 hour' in", stream.pipe());
  if (run("stat -c %W a.so") == "0\n") return;  // The file system keeps no times of birth.
  BOOST_TEST(rows("", "-i in -s comm,sym") == "1 :7 ?; 1 :8 work");
  // A stream does not say when it ends, and the filtered file ends before the replacement.
  for (const std::string mode : {"-B", "--mmap2-buildid-all"}) {
    const std::string injected = run("pipex inject -i in " + mode);
    BOOST_TEST(rows(injected, "-s comm,sym") == "1 :7 ?; 1 :8 work");
    BOOST_TEST(contains(injected, "a.so (deleted)"));
  }
  run("pipex filter -i in --pid 7 -o part");
  BOOST_TEST(rows("", "-i part -s comm,sym") == "1 :7 ?");
  BOOST_TEST(rows(run(fmt::format("pipex inject -i in -B --known-build-ids '{} {}'", a.build_id_hex,
                                  a.path)),
                  "-s comm,sym") == "1 :7 work; 1 :8 work");
}

BOOST_AUTO_TEST_CASE(a_deleted_version_does_not_take_the_id_of_the_file_now_at_its_path) {
  const Binary a = library("a.so", {"work"});
  auto deleted = a.code();
  deleted.path += " (deleted)";
  StreamBuilder stream;
  stream.build_id(a.build_id, a.path).map(deleted);
  BOOST_TEST(naming(*this, stream, a.at("work")) == "[a.so] (deleted)");
  BOOST_TEST(naming(*this, stream.build_id(a.build_id, deleted.path), a.at("work")) == "work");
}

BOOST_AUTO_TEST_CASE(a_new_file_on_tmpfs_is_not_taken_for_a_replaced_one,
                     *needs("/dev/shm", [] { return ::access("/dev/shm", W_OK) == 0; })) {
  const Binary a = library("a.so", {"work"});
  auto map = a.code();
  map.path = run("copy=$(mktemp -p /dev/shm); cp a.so $copy; printf $copy");
  map.generation = 12345;
  StreamBuilder stream;
  stream.build_id(a.build_id, map.path).map(map);
  stream.sample({.ip = a.at("work")}).sample({.ip = a.at("work"), .time = 3'600'000'000'000});
  run("pipex inject -o in", stream.pipe());
  BOOST_TEST(rows("", "-i in -s sym") == "2 work");
  run("rm " + map.path);
}

BOOST_AUTO_TEST_CASE(a_deleted_program_is_found_through_its_running_process) {
  const Binary a = compile("app",
                           "int puts(const char*); int fflush(void*); int pause(void); int "
                           "main(void) { puts(\"up\"); fflush(0); return pause(); }",
                           "gcc -x c -Wl,--build-id");
  const i32 pid =
      std::stoi(run("mkfifo ready; ./app >ready 2>&1 & read -r <ready; rm app; echo $!"));
  auto map = a.code(pid);
  map.path += " (deleted)";
  map.build_id = a.build_id;
  const std::string found = naming(*this, StreamBuilder().map(map), a.at("main"), "", pid);
  ::kill(pid, SIGKILL);
  BOOST_TEST(found == "main");
}

BOOST_AUTO_TEST_CASE(a_running_process_vouches_for_a_renamed_file_but_not_an_overwritten_one) {
  const Binary a = compile("app",
                           "int puts(const char*); int fflush(void*); int pause(void); int "
                           "main(void) { puts(\"up\"); fflush(0); return pause(); }",
                           "gcc -x c");
  const Binary b = library("b.so", {"work"});
  const i32 pid = std::stoi(run("mkfifo ready; ./app >ready 2>&1 & read -r <ready; echo $!"));
  StreamBuilder stream;
  stream.comm(pid, "app").map(a.code(pid)).map(b.code(pid, kBase + kGiB));
  stream.sample({.pid = pid, .tid = pid, .ip = a.at("main")});
  write("in", stream.sample({.pid = pid, .tid = pid, .ip = b.at("work", kBase + kGiB)}).pipe());
  const Outcome outcome = shell(
      "cp -p b.so copy.so; sleep 0.02; cp -p copy.so b.so; mv app old; "
      "pipex export --format folded -i in");
  ::kill(pid, SIGKILL);
  BOOST_TEST(outcome.out == "app;[b.so] 1\napp;main 1\n");
  BOOST_TEST(contains(outcome.err, "b.so (changed since it was mapped)"), outcome.err);
}

BOOST_AUTO_TEST_CASE(symfs_may_hold_the_files_flat_and_old_caches_link_straight_to_them) {
  const Binary a = library("a.so", {"work"}, "-Wl,--build-id=0x0123456789abcdef");
  StreamBuilder stream;
  stream.build_id(a.build_id, a.path).map(a.code());
  run("mkdir -p flat cache/.build-id/01; cp a.so flat; mv a.so cache/.build-id/01/23456789abcdef");
  BOOST_TEST(naming(*this, stream, a.at("work")) == "[a.so] (not found)");
  BOOST_TEST(naming(*this, stream, a.at("work"), "--symfs flat") == "work");
  BOOST_TEST(naming(*this, stream, a.at("work"), "--buildid-dir cache") == "work");
}

BOOST_AUTO_TEST_CASE(a_debug_file_stands_in_for_a_binary_that_is_gone) {
  const Binary a = library("a.so", {"work"}, "-Wl,--build-id=0xabcdef01");
  run("d=.debug/.build-id/ab/cdef01; mkdir -p $d; objcopy --only-keep-debug a.so $d/debug; rm "
      "a.so");
  auto map = a.code();
  map.build_id = a.build_id;
  BOOST_TEST(naming(*this, StreamBuilder().map(map), a.at("work")) == "work");
  map.size += 4096;  // No longer the map of its code segment.
  BOOST_TEST(naming(*this, StreamBuilder().map(map), a.at("work")) == "[a.so] (not found)");
}

BOOST_AUTO_TEST_CASE(with_no_build_id_a_debug_file_must_have_the_linked_checksum) {
  const Binary a = compile("a.so", "static int hidden(int x) { return x * 3; }",
                           "gcc -x c -shared -fPIC -Wl,--build-id=none");
  run("objcopy --only-keep-debug a.so a.debug; strip a.so; objcopy --add-gnu-debuglink=a.debug "
      "a.so");
  BOOST_TEST(naming(*this, StreamBuilder().map(a.code()), a.at("hidden")) == "hidden");
  run("echo >>a.debug");
  BOOST_TEST(naming(*this, StreamBuilder().map(a.code()), a.at("hidden")) ==
             "[a.so] (stripped, with no debug file)");
}

BOOST_AUTO_TEST_CASE(the_running_vdso_serves_only_a_recording_of_this_kernel) {
  const auto warnings = [this](const std::string& release, u64 start, const std::string& id) {
    StreamBuilder stream;
    stream.feature(formats::feature::kOsRelease, release)
        .map({7, start, 0x1000, 0, "[vdso]", 5, id})
        .sample({.ip = start + 4});
    return run("pipex report 2>&1 >/dev/null", stream.pipe());
  };
  const std::string ours = run("uname -r | tr -d '\\n'");
  const std::string refusal =
      "pipex: warning: symbols are missing for [vdso] (recorded on another kernel)\n";
  BOOST_TEST(warnings(ours, kBase, "") == (::getauxval(AT_SYSINFO_EHDR) != 0 ? "" : refusal));
  BOOST_TEST(warnings("0.1-other", kBase, "") == refusal);
  BOOST_TEST(warnings(ours, kBase, "another build") == refusal);
  BOOST_TEST(warnings(ours, 0xf7000000, "") == refusal);
}

BOOST_AUTO_TEST_CASE(a_guests_files_and_kernel_are_under_its_mount) {
  const Binary a = library("a.so", {"work"});
  run("mkdir -p guests/7/{proc,lib}; mv a.so guests/7/lib; echo 1000 T _text "
      ">guests/7/proc/kallsyms");
  StreamBuilder stream;
  const auto add_map = [&](CpuMode mode, u64 start, u64 size, u64 offset, const char* name) {
    stream.side(RecordType::mmap, static_cast<u16>(mode),
                stream.fields().put(7).put(7).put(start).put(size).put(offset).put_name(name));
  };
  add_map(CpuMode::guest_kernel, 0x1000, 0x1000, 0x1000, "[guest.kernel.kallsyms.7]_text");
  add_map(CpuMode::guest_user, kBase + a.code_address, a.code_size, a.code_offset, "/lib/a.so");
  stream.sample({.ip = 0x1004, .mode = CpuMode::guest_kernel})
      .sample({.ip = a.at("work"), .mode = CpuMode::guest_user});
  BOOST_TEST(rows(stream.pipe(), "-s sym --guestmount guests") == "1 _text; 1 work");
  BOOST_TEST(contains(shell("pipex report", stream.pipe()).err,
                      "[guest.kernel.kallsyms.7] (in a guest; see --guestkallsyms); a.so (in a "
                      "guest; see --guestmount)"));
}

BOOST_AUTO_TEST_CASE(a_vmlinux_is_used_only_if_it_is_the_recorded_build) {
  const Binary image =
      compile("image", ".globl _text, idle\n_text: .fill 64\nidle: .fill 64\n",
              "gcc -x assembler -static -nostdlib -Wl,--build-id,-Ttext=0x1000000,-e,_text");
  const auto recorded = [&](const std::string& id) {
    return StreamBuilder()
        .build_id(id, "[kernel.kallsyms]", CpuMode::kernel)
        .kernel(0x1000000, 0x1000)
        .sample({.ip = image.at("idle", 0), .mode = CpuMode::kernel})
        .pipe();
  };
  BOOST_TEST(
      contains(shell("pipex report --vmlinux image", recorded("another build")).err,
               "--vmlinux image is not used: its build ID differs from the recorded kernel's"));
  run("mv image vmlinux");
  BOOST_TEST(rows(recorded(image.build_id)) == "1 idle");
  BOOST_TEST(rows(recorded("another build")) == "1 ?");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
