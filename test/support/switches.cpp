#include "test/support/switches.h"

#include "test/support/tracing_data.h"

namespace pipex::test {
namespace {
constexpr u64 kSwitchId = 2;
}  // namespace

SwitchStream::SwitchStream(const Example& example, Source source)
    : StreamBuilder(example.started(
          source == Source::tracepoint
              ? Options{.fields = field::kCallchain | field::kRaw}
              : Options{.fields =
                            field::kCallchain | (source == Source::with_wake_ups ? field::kRaw : 0),
                        .flags = kSwitchRecords})),
      example_(example) {
  if (source != Source::tracepoint) {
    event("context-switches", 3);
  } else {
    event("sched:sched_switch", 70, 2);
    tracepoint("sched",
               tracepoint_format("sched_switch", 70,
                                 "\tfield:pid_t prev_pid;\toffset:8;\tsize:4;\tsigned:1;\n"
                                 "\tfield:pid_t next_pid;\toffset:12;\tsize:4;\tsigned:1;\n"
                                 "\tfield:long prev_state;\toffset:16;\tsize:8;\tsigned:1;\n",
                                 R"("%d", REC->prev_pid)"));
  }
  if (source == Source::with_wake_ups) {
    event("sched:sched_waking", 71, 2);
    tracepoint("sched", tracepoint_format(
                            "sched_waking", 71,
                            "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
                            "\tfield:pid_t pid;\toffset:8;\tsize:4;\tsigned:1;\n",
                            R"("%d", REC->pid)"));
  }
  fork(8, 7).comm(8, "worker");
}

SwitchStream& SwitchStream::add_sample(u64 time, std::string_view stack, i32 pid, u64 id,
                                       std::string raw) {
  SampleFields given = example_.in(stack);
  given.pid = pid;
  given.id = id;
  given.raw = std::move(raw);
  at(kStart + time).sample(given);
  return *this;
}

SwitchStream& SwitchStream::add_switch(u64 time, i32 pid, u16 misc) {
  at(kStart + time).side(RecordType::context_switch, misc, fields(), pid);
  return *this;
}

SwitchStream& SwitchStream::runs(u64 time, std::string_view stack, i32 pid) {
  return add_sample(time, stack, pid, 1);
}
SwitchStream& SwitchStream::sleeps(u64 time, std::string_view stack, i32 pid) {
  return add_sample(time, stack, pid, kSwitchId).add_switch(time, pid, 0x2000);
}
SwitchStream& SwitchStream::is_preempted(u64 time, std::string_view stack, i32 pid) {
  return add_sample(time, stack, pid, kSwitchId).add_switch(time, pid, 0x6000);
}
SwitchStream& SwitchStream::arrives(u64 time, i32 pid) { return add_switch(time, pid, 0); }

SwitchStream& SwitchStream::hands_over(u64 time, std::string_view stack, i32 pid, u64 state,
                                       i32 next) {
  const Buffer raw = fields().put(u16{70}).put_zeros(6).put(pid).put(next).put(state).take();
  return add_sample(time, stack, pid, kSwitchId, std::string(formats::as_text(raw)));
}

SwitchStream& SwitchStream::wakes(u64 time, SampleFields waker, i32 woken, u8 flags) {
  const Buffer raw = fields().put(u16{71}).put(flags).put(u8{0}).put(waker.pid).put(woken).take();
  waker.id = kSwitchId + 1;
  waker.raw = formats::as_text(raw);
  at(kStart + time).sample(waker);
  return *this;
}

SwitchStream& SwitchStream::loses_records(u64 time) {
  at(kStart + time).side(RecordType::lost, 0, fields().put(u64{1}).put(u64{5}));
  return *this;
}

SwitchStream& SwitchStream::reaches(u64 time) {
  at(kStart + time).comm(99, "other");
  return *this;
}
}  // namespace pipex::test
