#include "stages/record_dumper.h"

#include <fmt/core.h>

#include "formats/text/escape.h"
#include "pipeline/binaries/dso.h"
#include "pipeline/core/chunk.h"
#include "pipeline/views/script/record_text.h"
#include "pipeline/views/script/sample_text.h"

namespace pipex::stages {
namespace sampled = formats::field;

void RecordDumper::on_batch(const pipeline::Batch& batch) {
  // One at a time, so that what a later stage prints of a record follows its dump.
  for (const auto& event : batch.events) {
    print(event);
    Stage::on_batch({{&event, 1}});
  }
}

void RecordDumper::on_pause() {
  output_.flush();
  Stage::on_pause();
}

void RecordDumper::on_end() {
  output_.drain();  // Or closing messages would land inside it on a terminal.
  Stage::on_end();
}

void RecordDumper::print(const pipeline::Event& event) {
  if (event.type == formats::RecordType::payload) return;
  const u64 offset = event.chunk->offset_of(event.data);
  const auto id = parts_.recording.sample_id(event);
  output_.write(fmt::format("\n{:#x} [{:#x}]: event: {}\n.\n. ... raw event: size {} bytes\n",
                            offset, event.size, formats::load<u32>(event.data), event.size));
  print_bytes(event.bytes());
  output_.write(fmt::format("\n{}{} {:#x} [{:#x}]: ", id.cpu >= 0 ? fmt::format("{} ", id.cpu) : "",
                            event.time, offset, event.size));
  if (event.is_sample()) {
    print_sample(event);
  } else {
    output_.write(pipeline::describe_record(parts_.recording, event) + '\n');
  }
}

void RecordDumper::print_bytes(Bytes bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  for (std::size_t first = 0; first < bytes.size(); first += 16) {
    const Bytes row = bytes.subspan(first, std::min<std::size_t>(16, bytes.size() - first));
    std::string line = fmt::format(".  {:04x}: ", first);
    const std::size_t start = line.size();
    line.resize(start + 50 + row.size(), ' ');
    for (std::size_t i = 0; i < row.size(); ++i) {
      const auto value = std::to_integer<unsigned>(row[i]);
      line[start + 3 * i + 1] = kDigits[value >> 4];
      line[start + 3 * i + 2] = kDigits[value & 15];
      line[start + 50 + i] = value >= 0x20 && value < 0x7f ? static_cast<char>(value) : '.';
    }
    output_.write(line += '\n');
  }
}

void RecordDumper::print_registers(const char* kind, const formats::Registers& registers) {
  if (registers.mask == 0) return;
  output_.write(fmt::format("... {} regs: mask {:#x} ABI {}-bit\n", kind, registers.mask,
                            registers.abi == formats::Registers::kAbi32 ? 32 : 64));
  for (unsigned number = 0; number < 64; ++number) {
    if (registers.has(number))
      output_.write(fmt::format(".... {:<5} {:#018x}\n",
                                pipeline::register_name(parts_.recording.architecture(), number),
                                registers[number]));
  }
}

void RecordDumper::print_sample(const pipeline::Event& event) {
  const auto& layout = parts_.recording.layout(event);
  const auto tail = layout.tail(event.bytes());
  const u64 ip = layout.ip(event.data);
  const u64 address = layout.address(event.data);
  output_.write(fmt::format("PERF_RECORD_SAMPLE(IP, {:#x}): {}/{}: {:#x} period: {} addr: {}\n",
                            event.misc, event.pid, event.tid, ip, layout.period(event.data),
                            address == 0 ? "0" : fmt::format("{:#x}", address)));
  if (layout.has(sampled::kCallchain))
    output_.write(fmt::format("... FP chain: nr:{}\n", tail.callchain.size()));
  for (std::size_t i = 0; i < tail.callchain.size(); ++i)
    output_.write(fmt::format("..... {:2}: {:016x}\n", i, tail.callchain[i]));
  if (layout.has(sampled::kBranchStack))
    output_.write(fmt::format("... branch {}stack: nr:{}\n",
                              layout.has_branch_call_stack() ? "call" : "", tail.branches.size()));
  for (std::size_t i = 0; i < tail.branches.size(); ++i) {
    const auto branch = tail.branches[i];
    output_.write(fmt::format(
        "..... {:2}: {:016x} -> {:016x} {} cycles {}{}{}{} {:x}\n", i, branch.from, branch.to,
        branch.cycles(), branch.mispredicted() ? 'M' : ' ', branch.predicted() ? 'P' : ' ',
        branch.aborted() ? 'A' : ' ', branch.in_transaction() ? 'T' : ' ', branch.type()));
  }
  print_registers("user", tail.user_registers);
  print_registers("intr", tail.interrupt_registers);
  if (layout.has(sampled::kStackUser))
    output_.write(fmt::format("... ustack: size {}\n", tail.user_stack.size()));
  if (layout.has(sampled::kWeight | sampled::kWeightStruct))
    output_.write(fmt::format("... weight: {}\n", tail.weight));
  if (layout.has(sampled::kDataSource))
    output_.write(fmt::format(" . data_src: {:#x}\n", tail.data_source));
  if (layout.has(sampled::kPhysAddr))
    output_.write(fmt::format(" .. phys_addr: {:#x}\n", tail.physical_address));
  if (layout.has(sampled::kRead)) output_.write("... sample_read:\n");
  for (std::size_t i = 0; i < tail.counters.size(); ++i)
    output_.write(fmt::format("..... id {:016x}, value {:016x}\n", tail.counters.id(i),
                              tail.counters.value(i)));

  const pipeline::Thread& thread = parts_.tasks.thread_of(event);
  const pipeline::Map* map = formats::is_kernel(event.mode())
                                 ? parts_.tasks.machine_of(event, event.mode()).kernel.find(ip)
                                 : thread.process->maps.find(ip);
  output_.write(fmt::format(" ... thread: {}:{}\n ...... dso: {}\n",
                            formats::printable(thread.comm), thread.tid,
                            map != nullptr ? formats::printable(map->dso->path) : "<not found>"));
}
}  // namespace pipex::stages
