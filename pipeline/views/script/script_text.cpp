#include "pipeline/views/script/script_text.h"

#include <fmt/compile.h>
#include <fmt/format.h>  // Debian's libfmt has format_to under a name that only g++ looks for.

#include "formats/text/escape.h"
#include "pipeline/views/script/record_text.h"
#include "pipeline/views/script/sample_text.h"

namespace pipex::pipeline {

namespace {
constexpr std::size_t kCallersTextBytes = 512 * kKiB;

// The width is at most 16.
char* put_decimal(char* at, u64 value, std::size_t width, char padding) {
  const fmt::format_int digits(value);
  std::memset(at, padding, 16);
  at += width - std::min(width, digits.size());
  return std::copy_n(digits.data(), digits.size(), at);
}
}  // namespace

ScriptText::ScriptText(const Parts& parts, const Options& options)
    : parts_(parts),
      options_(options),
      times_(options.time_origin),
      time_of_day_(options.nanoseconds),
      instructions_(parts.finder, parts.budget),
      source_code_({parts.budget, parts.messages}, options.source_root),
      callers_text_(kCallersTextBytes),
      charge_(parts.budget, Owner::caches, kCallersTextBytes) {}

void ScriptText::start(const SampleBatch& batch, u64 serial) {
  if (std::exchange(batch_serial_, serial) == serial) return;
  callers_.assign(batch.callers.size(), {});
  callers_text_.clear();
}

void ScriptText::write_callers(const SampleBatch& batch, u32 number, const Style& style,
                               TextSink& text) {
  const auto write_to = [&](TextSink& sink) {
    const FrameWriter frames{sink, style.fields, options_.paths};
    for (const u32 frame : batch.frames_of_callers(number)) frames.write_lines(batch.frames[frame]);
  };
  if (callers_[number].style != &style) {
    if (callers_text_.text().size() > kCallersTextBytes / 2) {
      std::ranges::fill(callers_, CallersText());
      callers_text_.clear();
    }
    for (const u32 frame : batch.frames_of_callers(number)) prefetch_name(batch.frames[frame]);
    const auto start = static_cast<u32>(callers_text_.text().size());
    try {
      write_to(callers_text_);
    } catch (const TextBuffer::TooLong&) {
      return write_to(text);
    }
    callers_[number] = {start, static_cast<u32>(callers_text_.text().size() - start), &style};
  }
  text.write(callers_text_.text().substr(callers_[number].start, callers_[number].size));
}

const std::vector<ScriptText::Style>& ScriptText::make_styles() {
  const auto& recording = parts_.recording;
  styles_.clear();
  tasks_ = {};
  std::size_t width = 0;
  for (const auto& event : recording.events()) {
    const ScriptFieldSet fields = options_.fields.of(event, options_.hides_callchains);
    const bool has_stacks = event.unwound_layout.has(formats::field::kCallchain) ||
                            event.layout.has_branch_call_stack();
    styles_.push_back({fields,
                       has_stacks && !options_.hides_callchains && fields.has(ScriptField::ip),
                       formats::printable(recording.event_name(styles_.size()))});
    width = std::max(width, styles_.back().event_name.size());
  }
  for (Style& style : styles_) style.event_name = fmt::format("{:>{}}: ", style.event_name, width);
  return styles_;
}

std::string ScriptText::task_text(const Style& style, std::string_view comm, i32 pid, i32 tid) {
  std::string text;
  if (style.fields.has(ScriptField::comm))
    text = fmt::format("{:>{}} ", formats::printable(comm), style.has_stack ? 1 : 16);
  const bool has_pid = style.fields.has(ScriptField::pid);
  const bool has_tid = style.fields.has(ScriptField::tid);
  if (has_pid && has_tid) return fmt::format("{}{:7}/{:<7} ", text, pid, tid);
  return has_pid || has_tid ? fmt::format("{}{:7} ", text, has_pid ? pid : tid) : text;
}

void ScriptText::write_moment(const Moment& moment, ScriptFieldSet fields, TextSink& text) {
  if (fields.has(ScriptField::cpu)) text.write(fmt::format(FMT_COMPILE("[{:03}] "), moment.cpu));
  if (fields.has(ScriptField::misc)) text.write(misc_text(moment.type, moment.misc));
  if (fields.has(ScriptField::time_of_day))
    text.write(time_of_day_.of(moment.time + parts_.recording.wall_clock_offset_ns()) + ' ');
  if (!fields.has(ScriptField::time)) return;
  const auto [time, is_negative] = times_.next(moment.time);
  const u64 seconds = time / kSecond;
  const u64 fraction = time % kSecond;
  char* at = text.reserve(64);
  at = is_negative ? fmt::format_to(at, "{:>5}", fmt::format("-{}", seconds))
                   : put_decimal(at, seconds, 5, ' ');
  *at++ = '.';
  at = options_.nanoseconds ? put_decimal(at, fraction, 9, '0')
                            : put_decimal(at, fraction / 1000, 6, '0');
  *at++ = ':';
  *at++ = ' ';
  text.commit(at);
}

void ScriptText::write(const SampleBatch& batch, const Sample& sample, TextSink& text) {
  const Style& style = style_of(sample.event);
  const ScriptFieldSet fields = style.fields;
  const SampledThread& thread = batch.thread_of(sample);
  TaskText& task = tasks_[thread.serial % tasks_.size()];
  if (task.serial != thread.serial || task.pid != thread.pid || task.style != &style)
    task = {thread.serial, thread.pid, &style,
            task_text(style, thread.comm, thread.pid, thread.tid)};
  text.write(task.text);
  write_moment({sample.time, sample.cpu, RecordType::sample, sample.misc}, fields, text);
  if (fields.has(ScriptField::period)) {
    char* at = put_decimal(text.reserve(64), sample.period, 10, ' ');
    *at++ = ' ';
    text.commit(at);
  }
  if (fields.has(ScriptField::event)) text.write(style.event_name);

  const FrameWriter frames{text, fields, options_.paths};
  std::optional<formats::SampleTail> tail;
  if (fields.has_any(kTailFields.with(kInstructionFields)))
    tail = tail_of(parts_.recording, sample);
  if (tail || fields.has_any({ScriptField::trace, ScriptField::addr}))
    write_before_address(batch, sample, frames, tail ? &*tail : nullptr);
  if (style.has_stack) {
    text.write("\n");
    const SampleStack& stack = batch.stacks[sample.stack];
    if (batch.has_callchain(sample)) frames.write_lines(batch.frames[stack.top]);
    if (stack.callers != 0) write_callers(batch, stack.callers, style, text);
  } else if (fields.has(ScriptField::ip)) {
    frames.write_leaf(batch.leaf_of(sample));
  }
  if (tail)
    write_closing_fields(
        frames, parts_.recording.architecture(), *tail,
        batch.frames_in(batch.stacks[sample.stack].branches),
        fields.has_any(kInstructionFields) ? instructions_.of(thread, sample) : Bytes());
  text.write("\n");
  if (fields.has(ScriptField::source_code))
    text.write(source_code_.line_if_new(thread.tid, *batch.leaf_of(sample).location));
}

void ScriptText::write_before_address(const SampleBatch& batch, const Sample& sample,
                                      const FrameWriter& frames, const formats::SampleTail* tail) {
  const ScriptFieldSet fields = frames.fields;
  TextSink& text = frames.text;
  if (fields.has(ScriptField::trace))
    text.write(formats::printable(parts_.trace_text.of(batch.thread_of(sample), sample)));
  if (fields.has(ScriptField::addr)) {
    const Frame& data = batch.frames[batch.stacks[sample.stack].data];
    text.write(fmt::format("{:16x}", data.address));
    if (parts_.recording.events()[sample.event].attr.is_page_fault()) frames.write_place(data);
  }
  if (tail == nullptr) return;
  text.write(memory_access_text(*tail, fields));
  if (fields.has(ScriptField::cgroup)) {
    const std::string path = parts_.recording.cgroup_path(tail->cgroup);
    text.write(' ' + formats::printable(path.empty() ? "unknown" : path));
  }
}

void ScriptText::write_record(const Event& event, TextSink& text) {
  if (!options_.shown_records[static_cast<u8>(event.type)]) return;
  if (formats::is_from_kernel(event.type)) {
    const auto id = parts_.recording.sample_id(event);
    // A record that perf synthesized has an empty sample_id, so read the PID and TID from its body.
    const bool names_task = event.is_map() || event.type == RecordType::comm ||
                            event.type == RecordType::exit || event.type == RecordType::namespaces;
    const i32 pid = names_task ? formats::load<i32>(event.data + 8) : id.pid;
    const i32 tid =
        names_task ? formats::load<i32>(event.data + (event.type == RecordType::exit ? 16 : 12))
                   : id.tid;
    const Style& style = style_of(event.attr);
    text.write(task_text(style, parts_.tasks.machine_of_record(event).thread(pid, tid).comm, id.pid,
                         id.tid));
    write_moment({event.time, id.cpu, event.type, event.misc}, style.fields, text);
  }
  text.write(describe_record(parts_.recording, event) + '\n');
}
}  // namespace pipex::pipeline
