#include "test/support/random_history.h"

#include <fmt/core.h>

namespace pipex::test {
namespace {
constexpr u64 kHistoryKernel = 0xffffffff81000000, kHistoryModule = 0xffffffffc0000000;
constexpr u64 kGeneratedCode = 0x10000, kSlotSize = u64{1} << 24, kSlots = 3, kFunctions = 4;
constexpr u64 kDumpedStack = 0x7ffc0000;
constexpr u64 kBpSpAndIp = 0x1c0;

StreamBuilder::Options options_for(RandomHistory::Stacks stacks) {
  using namespace formats::field;
  const bool dumps = stacks == RandomHistory::Stacks::dumps;
  return {.fields = kCallchain | kCpu | (dumps ? kRegsUser | kStackUser : 0),
          .user_registers = dumps ? kBpSpAndIp : 0};
}
}  // namespace

std::vector<Binary> RandomHistory::write_files(const Workspace& workspace) {
  Workspace::write("kallsyms",
                   "ffffffff81000000 T _text\nffffffff81000040 T schedule\nffffffff81000080 T "
                   "idle\nffffffffc0000000 t probe\t[disk]\n");
  workspace.run(
      "mkdir -p tmp; for pid in 400000{1,2,3}; do echo '10000 800 compiled' >tmp/perf-$pid.map; "
      "done");
  std::vector<Binary> libraries;
  for (const char* name : {"a", "b"}) {
    // Functions with no frame, so that a stack dump is a list of return addresses. The many symbols
    // make the table worth a worker.
    std::string source =
        "extern volatile int sink;\nstatic inline void inner(void) { sink = 1; sink = 2; }\n";
    for (u64 i = 0; i < kFunctions; ++i)
      source +=
          fmt::format("__attribute__((aligned(4096))) void {}{}(void) {{ inner(); sink = {}; }}\n",
                      name, i, i + 3);
    for (int i = 0; i < 4200; ++i) source += fmt::format("char datum{} = 1;\n", i);
    libraries.push_back(workspace.compile(fmt::format("{}.so", name), source,
                                          "gcc -x c -shared -fPIC -O1 -g -Wl,--build-id"));
  }
  return libraries;
}

RandomHistory::RandomHistory(const std::vector<Binary>& libraries, unsigned seed, int steps,
                             Stacks stacks)
    : stream(options_for(stacks)), libraries_(libraries), random_(seed), stacks_(stacks) {
  stream.event("faults", 2).feature(formats::feature::kArch, "x86_64");
  stream.kernel(kHistoryKernel, 0x100).comm(4'000'001, "init");
  for (u64 slot = 0; slot < kSlots; ++slot) add_map(4'000'001, slot);
  for (i32 pid = 4'000'002; pid < 4'000'006; ++pid) stream.fork(pid, 4'000'001);
  // Changes come in bursts, with long calm stretches between them.
  for (int step = 0; step < steps; ++step) {
    if (step % 1500 < 200 && below(6) == 0) change_something();
    if (below(100) == 0) stream.round();
    add_sample();
  }
}

void RandomHistory::add_map(i32 pid, u64 slot) {
  StreamBuilder::MapFields map = libraries_[below(2)].code(pid, kBase + slot * kSlotSize);
  if (below(4) == 0) map.size -= 4096 * below(map.size / 4096);
  if (below(12) == 0) map.path = "/missing";
  stream.map(map);
}

void RandomHistory::change_something() {
  const i32 pid = any_pid();
  const i32 other = any_pid();
  switch (below(12)) {
    case 0:
      if (other != pid) stream.exit(other).fork(other, pid);
      break;
    case 1:
      stream.comm(pid, fmt::format("program{}", below(3)), true);
      for (u64 slot = 0; slot < kSlots; ++slot) add_map(pid, slot);
      break;
    case 2:
      stream.comm(pid, fmt::format("renamed{}", below(3)));
      break;
    case 3:
      stream.fork(pid, pid, pid + 10);
      break;
    case 4:
      stream.map({pid, kGeneratedCode, 0x1000, 0, "//anon"});
      break;
    case 5:
      stream.kernel(kHistoryModule, 0x40 + below(0x40), "[disk]");
      break;
    case 6:
      // It is seldom the wrong one, since the file then has no more names.
      stream.build_id(libraries_[below(30) == 0 ? 0 : 1].build_id, libraries_[1].path);
      break;
    default:
      add_map(pid, below(kSlots));
  }
}

u64 RandomHistory::user_address() {
  if (below(30'000) == 0) return kGeneratedCode + below(0x1000);
  if (below(20) == 0) return random_() >> 17;  // A stray.
  const u64 function = libraries_[0].symbols.at(fmt::format("a{}", below(kFunctions)));
  return kBase + below(kSlots) * kSlotSize + function + below(24);
}

void RandomHistory::add_chain(StreamBuilder::SampleFields& sample) {
  namespace context = formats::context;
  const u64 in_user = sample.ip;
  if (below(5) == 0) {
    sample.mode = CpuMode::kernel;
    sample.ip = (below(4) == 0 ? kHistoryModule : kHistoryKernel) + below(0x110);
    sample.chain = {context::kKernel, sample.ip, kHistoryKernel + below(0x100)};
  }
  if (stacks_ == Stacks::dumps) {
    sample.registers = {0, kDumpedStack, in_user};
    for (u64 depth = below(6); depth > 0; --depth) sample.stack.push_back(user_address());
    sample.stack.resize(256);
    return;
  }
  // The chain may start elsewhere than the sample, as with precise events.
  sample.chain.insert(sample.chain.end(),
                      {context::kUser, below(20) == 0 ? user_address() : in_user});
  for (u64 depth = below(4); depth > 0; --depth) sample.chain.push_back(user_address());
  if (below(50) == 0) sample.chain.resize(1);
  if (below(50) == 0)
    sample.chain.insert(
        sample.chain.end(),
        {below(2) == 0 ? context::kHypervisor : context::kUserDeferred, user_address()});
}

void RandomHistory::add_sample() {
  StreamBuilder::SampleFields sample{
      .pid = any_pid(), .ip = user_address(), .period = 1 + below(1000), .id = 1 + below(2)};
  if (below(8) == 0) sample.tid = sample.pid + 10;
  if (below(10) == 0) sample.time = stream.now() - below(300'000);
  sample.cpu = static_cast<u32>(below(3));
  add_chain(sample);
  stream.sample(sample);
}

}  // namespace pipex::test
