#include "stages/script_printer.h"

#include <fmt/format.h>  // Debian's libfmt has format_to under a name that only g++ looks for.

#include <charconv>

#include "formats/text/escape.h"
#include "pipeline/symbols/trace_text.h"
#include "pipeline/views/script/record_text.h"
#include "pipeline/views/script/sample_text.h"

namespace pipex::stages {
using formats::RecordType;
using pipeline::ScriptField;
using pipeline::ScriptFieldSet;

namespace {
char* put_decimal(char* at, u64 value, std::ptrdiff_t width, char padding) {
  std::array<char, 20> digits;  // NOLINT(*-member-init): written before it is read.
  const std::ptrdiff_t length =
      std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr - digits.data();
  for (std::ptrdiff_t i = length; i < width; ++i) *at++ = padding;
  std::memcpy(at, digits.data(), digits.size());
  return at + length;
}
}  // namespace

ScriptPrinter::ScriptPrinter(const Parts& parts, const Options& options, pipeline::Output& output)
    : PrintingStage(output),
      parts_(parts),
      options_(options),
      event_files_(options.event_file_prefix.empty()
                       ? nullptr
                       : std::make_unique<pipeline::EventFiles>(options.event_file_prefix,
                                                                parts.recording, parts.budget)),
      sample_output_(event_files_ ? event_files_->output() : output),
      frames_({parts.locations, parts.budget}, sample_output_, options.paths),
      times_(options.time_origin),
      time_of_day_(options.nanoseconds),
      instructions_(parts.dso_reader),
      source_code_({parts.locations, parts.budget, parts.messages}, options.source_root) {}

void ScriptPrinter::on_pause() {
  if (event_files_) event_files_->flush();
  PrintingStage::on_pause();
}

void ScriptPrinter::on_end() {
  if (event_files_) output_.write(event_files_->finish());
  PrintingStage::on_end();
}

void ScriptPrinter::on_batch(const pipeline::Batch& batch) {
  if (!batch.has_sample_records()) {
    const pipeline::Event& event = batch.events[0];
    if (pipeline::may_change_events(event)) styles_.clear();
    if (options_.shown_records[static_cast<u8>(event.type)]) print_record(event);
  }
  for (const auto& sample : batch.samples) {
    if (sample.selected) print_sample(sample);
  }
  Stage::on_batch(batch);
}

const ScriptPrinter::Style& ScriptPrinter::style_of(u16 attr) {
  if (attr < styles_.size()) return styles_[attr];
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
  return styles_[attr];
}

std::string ScriptPrinter::task_text(const Style& style, std::string_view comm, i32 pid, i32 tid) {
  std::string text;
  if (style.fields.has(ScriptField::comm))
    text = fmt::format("{:>{}} ", formats::printable(comm), style.has_stack ? 1 : 16);
  const bool has_pid = style.fields.has(ScriptField::pid);
  const bool has_tid = style.fields.has(ScriptField::tid);
  if (has_pid && has_tid) return fmt::format("{}{:7}/{:<7} ", text, pid, tid);
  return has_pid || has_tid ? fmt::format("{}{:7} ", text, has_pid ? pid : tid) : text;
}

void ScriptPrinter::print_start(pipeline::Output& output, const pipeline::Event& event,
                                const Style& style, const std::string& task, i32 cpu) {
  output.write(task);
  if (style.fields.has(ScriptField::cpu)) output.write(fmt::format("[{:03}] ", cpu));
  if (style.fields.has(ScriptField::misc)) output.write(pipeline::misc_text(event));
  if (style.fields.has(ScriptField::time_of_day))
    output.write(time_of_day_.of(event.time + parts_.recording.wall_clock_offset_ns()) + ' ');
  if (!style.fields.has(ScriptField::time)) return;
  const auto [time, is_negative] = times_.next(event.time);
  const u64 seconds = time / 1'000'000'000;
  const u64 fraction = time % 1'000'000'000;
  char* at = output.reserve(64);
  at = is_negative ? fmt::format_to(at, "{:>5}", fmt::format("-{}", seconds))
                   : put_decimal(at, seconds, 5, ' ');
  *at++ = '.';
  at = options_.nanoseconds ? put_decimal(at, fraction, 9, '0')
                            : put_decimal(at, fraction / 1000, 6, '0');
  *at++ = ':';
  *at++ = ' ';
  output.commit(at);
}

void ScriptPrinter::print_sample(const pipeline::Sample& sample) {
  const Style& style = style_of(sample.attr);
  const ScriptFieldSet fields = style.fields;
  if (fields.empty()) return;
  if (event_files_) event_files_->begin_sample(sample.attr);
  pipeline::Output& output = sample_output_;
  TaskText& task = tasks_[sample.thread->serial % tasks_.size()];
  if (task.serial != sample.thread->serial || task.pid != sample.pid || task.style != &style)
    task = {sample.thread->serial, sample.pid, &style,
            task_text(style, sample.thread->comm, sample.pid, sample.tid)};
  print_start(output, *sample.event, style, task.text, sample.cpu);
  if (fields.has(ScriptField::period)) {
    char* at = put_decimal(output.reserve(64), sample.period, 10, ' ');
    *at++ = ' ';
    output.commit(at);
  }
  if (fields.has(ScriptField::event)) output.write(style.event_name);
  std::optional<formats::SampleTail> tail;
  if (fields.has_any(pipeline::kTailFields.with(pipeline::kInstructionFields)))
    tail = parts_.recording.layout(*sample.event).tail(sample.event->bytes());
  if (tail || fields.has_any({ScriptField::trace, ScriptField::addr}))
    print_before_address(sample, fields, tail ? &*tail : nullptr);
  if (style.has_stack) {
    output.write("\n");
    frames_.write_stack(sample.stack, fields);
  } else if (fields.has(ScriptField::ip)) {
    frames_.write_leaf(sample.leaf, fields);
  }
  if (tail)
    output.write(pipeline::closing_fields_text(
        parts_.recording.architecture(), parts_.locations, sample, *tail, fields, options_.paths,
        fields.has_any(pipeline::kInstructionFields) ? instructions_.of(sample) : Bytes()));
  output.write("\n");
  if (fields.has(ScriptField::source_code)) output.write(source_code_.line_if_new(sample));
}

void ScriptPrinter::print_before_address(const pipeline::Sample& sample, ScriptFieldSet fields,
                                         const formats::SampleTail* tail) {
  pipeline::Output& output = sample_output_;
  if (fields.has(ScriptField::trace))
    output.write(formats::printable(pipeline::trace_text(*sample.event, parts_.recording,
                                                         parts_.tasks.host(), parts_.locations)));
  if (fields.has(ScriptField::addr)) {
    const bool is_fault = parts_.recording.events()[sample.attr].attr.is_page_fault();
    output.write(fmt::format(
        "{:16x}{}", sample.data.address,
        is_fault ? pipeline::place_text(parts_.locations, sample.data, fields, options_.paths)
                 : ""));
  }
  if (tail == nullptr) return;
  output.write(pipeline::memory_access_text(*tail, fields));
  if (fields.has(ScriptField::cgroup)) {
    const std::string_view path = parts_.recording.cgroup_path(tail->cgroup);
    output.write(' ' + formats::printable(path.empty() ? "unknown" : path));
  }
}

void ScriptPrinter::print_record(const pipeline::Event& event) {
  if (formats::is_from_kernel(event.type)) {
    const auto id = parts_.recording.sample_id(event);
    // A record that perf made up has a blank trailer, and the task is in its body.
    const bool names_task = event.is_map() || event.type == RecordType::comm ||
                            event.type == RecordType::exit || event.type == RecordType::namespaces;
    const i32 pid = names_task ? formats::load<i32>(event.data + 8) : id.pid;
    const i32 tid =
        names_task ? formats::load<i32>(event.data + (event.type == RecordType::exit ? 16 : 12))
                   : id.tid;
    const Style& style = style_of(event.attr);
    print_start(output_, event, style,
                task_text(style, parts_.tasks.machine_of_record(event).thread(pid, tid).comm,
                          id.pid, id.tid),
                id.cpu);
  }
  output_.write(pipeline::describe_record(parts_.recording, event) + '\n');
}
}  // namespace pipex::stages
