// Writes a stream in which one thing is many: pipex_synthesize KIND COUNT BINARY
// KIND is samples, processes, children (of a process with many maps), maps or libraries.
// Samples fall at random in the binary's code.
#include <fmt/core.h>

#include <filesystem>
#include <iostream>
#include <random>

#include "formats/elf/elf_file.h"
#include "pipeline/binaries/file_pool.h"
#include "test/support/stream_builder.h"

int main(int argc, char** argv) {
  using namespace pipex;
  if (argc != 4) return 2;
  const std::string kind = argv[1];
  const u64 count = std::stoull(argv[2]);
  const std::string binary = std::filesystem::absolute(argv[3]);
  pipeline::FilePool files;
  const auto code = formats::ElfFile(files.open(binary)).only_code_segment().value();
  const u64 places = kind == "maps" || kind == "libraries" ? count
                     : kind == "children"                  ? 30'000
                                                           : 1;
  const auto start_of = [](u64 place) { return 0x7f0000000000 - (place << 24); };

  test::StreamBuilder stream;
  stream.comm(1, "parent");
  std::filesystem::create_directory("links");
  for (u64 place = 0; place < places; ++place) {
    // Under another name, a file is another library.
    const std::string path =
        kind == "libraries"
            ? fmt::format("{}/links/{}.so", std::filesystem::current_path().string(), place)
            : binary;
    if (path != binary) {
      std::filesystem::remove(path);
      std::filesystem::create_symlink(binary, path);
    }
    stream.map({1, start_of(place), code.file_size, code.offset, path});
  }
  std::mt19937_64 random(1);
  const u64 samples =
      kind == "libraries" ? std::max<u64>(20 * count, count < 100 ? 100'000 : 0) : count;
  for (u64 i = 0; i < samples; ++i) {
    const auto pid = static_cast<i32>(kind == "processes" || kind == "children" ? 2 + i : 1);
    if (pid != 1) stream.fork(pid, 1);
    if (kind == "processes") stream.comm(pid, "child", true);
    if (pid != 1) stream.map({pid, start_of(places - 1), code.file_size, code.offset, binary});
    stream.sample({.pid = pid, .ip = start_of(i % places) + random() % code.file_size});
    if (kind == "processes") stream.exit(pid);
    if (i % 1000 == 0) stream.round();
  }
  return std::cout << stream.pipe() << std::flush ? 0 : 1;
}
