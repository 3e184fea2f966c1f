#include "pipeline/recorder/blocked_thread.h"

#include <fmt/core.h>

#include "formats/dwarf/unwind_step.h"
#include "formats/text/lines.h"
#include "formats/text/numbers.h"
#include "pipeline/io/files.h"
#include "pipeline/io/this_machine.h"
#include "pipeline/recorder/proc_files.h"

namespace pipex::pipeline {

std::optional<BlockedThread> BlockedThread::inspect(i32 tid) {
  constexpr std::size_t kRoomInRecord = RecordRequest::kLargestDump - 512;
  const auto status = status_of(tid);
  if (!status || !status->is_blocked) return std::nullopt;
  BlockedThread thread;
  thread.pid_ = status->pid;
  thread.tid_ = tid;
  // The call's number and arguments, if it is in one, and then the stack pointer and the address.
  const std::string folder = fmt::format("/proc/{}/task/{}/", status->pid, tid);
  const std::string call = read_small_file(folder + "syscall");
  if (call.starts_with("running")) return std::nullopt;
  const auto words = formats::split(call, " ");
  if (words.size() < 3) return thread;
  thread.stack_pointer_ = formats::parse_hex(words[words.size() - 2]).value_or(0);
  thread.address_ = formats::parse_hex(words.back()).value_or(0);
  thread.stack_.resize(kRoomInRecord);
  const ssize_t size = ::pread(open_regular_file(folder + "mem").get(), thread.stack_.data(),
                               thread.stack_.size(), static_cast<off_t>(thread.stack_pointer_));
  thread.stack_.resize(static_cast<std::size_t>(std::max<ssize_t>(size, 0)) / 8 * 8);
  // If it has moved on, its own records will tell.
  return read_small_file(folder + "syscall") == call ? std::optional(thread) : std::nullopt;
}

Buffer BlockedThread::sample(const formats::EventDescription& event, u64 time) const {
  using formats::Registers;
  auto record =
      formats::begin_record(formats::RecordType::sample, static_cast<u16>(formats::CpuMode::user));
  record.put(event.ids[0]).put(address_).put(pid_).put(tid_).put(time);
  if (event.attr.samples(formats::field::kCpu)) record.put(u64{0});
  record.put(u64{2}).put(formats::context::kUser).put(address_);
  if (!event.attr.has_stack_dumps()) return formats::finish_record(record);

  const u64 kind = stack_pointer_ >> 32 == 0 ? Registers::kAbi32 : Registers::kAbi64;
  const formats::Abi& abi = *formats::Abi::find(running_architecture(), Registers::kAbi64);
  record.put(kind);
  for (u64 mask = event.attr.get(formats::Attr::kUserRegisters); mask != 0; mask &= mask - 1) {
    const int number = std::countr_zero(mask);
    record.put(number == abi.perf_program_counter                ? address_
               : number == abi.perf_number.at(abi.stack_pointer) ? stack_pointer_
                                                                 : Registers::kNotKnown);
  }
  record.put(u64{stack_.size()}).put_bytes(stack_).put(u64{stack_.size()});
  return formats::finish_record(record);
}

Buffer BlockedThread::records(const EventPlan& plan, u64 time) const {
  formats::FieldWriter all;
  const auto event = std::ranges::find_if(plan.events, &formats::Attr::samples_each_switch,
                                          &formats::EventDescription::attr);
  if (has_stack() && event != plan.events.end()) all.put_bytes(sample(*event, time));
  auto leaving =
      formats::begin_record(formats::RecordType::context_switch, formats::misc::kSwitchOut);
  leaving.put_bytes(plan.trailer({.pid = pid_, .tid = tid_, .time = time, .cpu = 0}));
  return all.put_bytes(formats::finish_record(leaving)).take();
}

}  // namespace pipex::pipeline
