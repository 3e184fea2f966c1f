#include "test/support/large_stream.h"

#include <fmt/core.h>

namespace pipex::test {
namespace {
StreamBuilder::Options options_for(const std::string& dimension) {
  constexpr u64 kInherit = 2;
  if (dimension != "counters") return {.fields = formats::field::kCallchain};
  return {.fields = formats::field::kCallchain | formats::field::kRead,
          .flags = kInherit,
          .read_format = formats::read_format::kId};
}
}  // namespace

const std::vector<std::string> LargeStream::kDimensions{
    "threads", "paths",    "depth", "call_paths",     "names",         "long_names",
    "events",  "counters", "units", "generated_code", "kernel_symbols"};

LargeStream::LargeStream(const Workspace& workspace, const std::string& dimension, unsigned seed)
    : stream(options_for(dimension)), workspace_(workspace), random_(seed) {
  const std::array adders{&LargeStream::add_threads,       &LargeStream::add_paths,
                          &LargeStream::add_depth,         &LargeStream::add_call_paths,
                          &LargeStream::add_names,         &LargeStream::add_long_names,
                          &LargeStream::add_events,        &LargeStream::add_counters,
                          &LargeStream::add_units,         &LargeStream::add_generated_code,
                          &LargeStream::add_kernel_symbols};
  Workspace::write("kallsyms", "ffffffff81000000 T _text\n");
  stream.comm(7, "app");
  (this->*adders.at(std::ranges::find(kDimensions, dimension) - kDimensions.begin()))();
}

u64 LargeStream::map_functions(u64 count, std::size_t name_size) {
  std::string source;
  for (u64 i = 0; i < count; ++i)
    source += fmt::format("f{}{}: .fill 16\n", i, std::string(name_size, 'x'));
  Workspace::write("many.s", source);
  workspace_.run(
      "gcc -shared -nostdlib -Wl,--build-id,--section-start=.text=0x1000 -o many.so many.s");
  stream.map({7, kBase, 0x2000 + 16 * count, 0, "/many.so"});
  return kBase + 0x1000;
}

void LargeStream::sample(const StreamBuilder::SampleFields& fields) {
  stream.sample(fields);
  period += fields.counters.empty() ? fields.period : fields.counters[0];
  if (++samples % 100 == 0) stream.round();
}

void LargeStream::add_threads() {
  const u64 first = map_functions(20);
  for (i32 tid = 100, end = static_cast<i32>(about(100'000)); tid < end; ++tid) {
    stream.fork(7, 7, tid);
    sample({.tid = tid, .ip = first + 16 * (random_() % 20), .callers = {first + 4}});
    stream.exit(7, tid);
  }
}

void LargeStream::add_paths() {
  const std::string folder(about(100), 'd');
  for (i32 pid = 100, end = static_cast<i32>(about(40'000)); pid < end; ++pid) {
    stream.fork(pid, 7).map({pid, kBase, 0x1000, 0, fmt::format("/{}/{}.so", folder, pid), 5,
                             fmt::format("{:020}", pid)});
    sample({.pid = pid, .ip = kBase + 4});
    stream.exit(pid);
  }
}

void LargeStream::add_depth() {
  const u64 first = map_functions(50);
  for (u64 left = about(200); left > 0; --left) {
    std::vector<u64> callers(about(4000));
    for (u64& caller : callers) caller = first + 4 + 16 * (random_() % 50);
    sample({.ip = first, .callers = callers});
    stream.round();
  }
}

void LargeStream::add_call_paths() {
  const u64 first = map_functions(3000);
  for (u64 left = about(40'000); left > 0; --left) {
    std::vector<u64> callers(12, first + 4);
    for (u64& caller : std::span(callers).first(11)) caller += 16 * (random_() % 1000);
    sample({.ip = first + 16 * (random_() % 3000), .callers = callers});
  }
}

void LargeStream::add_names() {
  const u64 count = about(60'000);
  const u64 first = map_functions(count);
  for (u64 i = 0; i < count; ++i) sample({.ip = first + 16 * i, .callers = {first + 4}});
}

void LargeStream::add_long_names() {
  const u64 count = about(500);
  const u64 first = map_functions(count, about(25'000));
  for (u64 i = 0; i < count; ++i) sample({.ip = first + 16 * i});
}

void LargeStream::add_events() {
  const u64 count = about(2000);
  has_many_events = true;
  for (u64 i = 1; i < count; ++i) stream.event(fmt::format("event{}", i), i, 4);
  const u64 first = map_functions(20);
  for (u64 i = 0; i < 10 * count; ++i)
    sample({.ip = first + 16 * (random_() % 20), .id = 1 + i % count});
}

void LargeStream::add_counters() {
  const u64 first = map_functions(1);
  for (i32 tid = 100, end = static_cast<i32>(about(200'000)); tid < end; ++tid) {
    stream.fork(7, 7, tid);
    sample({.tid = tid, .ip = first, .counters = {about(10), 1}});
    stream.exit(7, tid);
  }
}

void LargeStream::add_units() {
  const u64 count = about(4000);
  Workspace::write(
      "unit.c",
      R"(static inline __attribute__((always_inline)) int inner(volatile int* p) { return *p * 3 + *p; }
__attribute__((used, aligned(16))) static int entry(volatile int* p) { return inner(p); })");
  workspace_.run(
      fmt::format("gcc -O2 -g -c unit.c; ld.lld -r -o ten.o $(printf 'unit.o %.0s' {{1..100}}); "
                  "ld.lld -shared --build-id --compress-debug-sections=zlib -o units.so $(printf "
                  "'ten.o %.0s' {{1..{}}})",
                  count / 100 + 1));
  const Binary units = workspace_.inspect("units.so");
  auto map = units.code();
  map.path = "/units.so";
  stream.map(map);
  for (u64 i = 0; i < count; ++i) sample({.ip = units.at("entry") - 4 - 16 * (random_() % count)});
}

void LargeStream::add_generated_code() {
  const u64 count = about(300'000);
  std::string lines;
  for (u64 i = 0; i < count; ++i)
    lines += fmt::format("{:x} 10 compiled function {} of the script\n",
                         kBase + 16 * (random_() % count), i);
  workspace_.run("mkdir -p tmp");
  Workspace::write("tmp/perf-7.map", lines);
  stream.map({7, kBase, 16 * count, 0, "//anon", 7});
  for (int i = 0; i < 3000; ++i) sample({.ip = kBase + 16 * (random_() % count)});
}

void LargeStream::add_kernel_symbols() {
  constexpr u64 kText = 0xffffffff81000000;
  const u64 count = about(600'000);
  std::string lines = Workspace::read("kallsyms");
  for (u64 i = 1; i < count; ++i)
    lines += fmt::format("{:x} t kernel_function_number_{}\n", kText + 16 * i, i);
  Workspace::write("kallsyms", lines);
  stream.kernel(kText, 16 * count);
  for (int i = 0; i < 3000; ++i)
    sample({.ip = kText + 16 * (random_() % count), .mode = CpuMode::kernel});
}

}  // namespace pipex::test
