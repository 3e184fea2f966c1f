#include "stages/script_printer.h"

#include <fmt/core.h>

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

void ScriptPrinter::on_batch(const pipeline::Batch& batch) {
  if (!batch.has_sample_records()) {
    const pipeline::Event& event = batch.events[0];
    // Until the samples start, events are still being added and named.
    if (!formats::is_from_kernel(event.type) && event.type != RecordType::finished_round)
      styles_.clear();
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
    const ScriptFieldSet fields = options_.fields.of(event);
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

void ScriptPrinter::print_start(const pipeline::Event& event, const Style& style,
                                const std::string& task, i32 cpu) {
  output_.write(task);
  if (style.fields.has(ScriptField::cpu)) output_.write(fmt::format("[{:03}] ", cpu));
  if (style.fields.has(ScriptField::misc)) output_.write(pipeline::misc_text(event));
  if (!style.fields.has(ScriptField::time)) return;
  const u64 fraction = event.time % 1'000'000'000;
  char* at = put_decimal(output_.reserve(64), event.time / 1'000'000'000, 5, ' ');
  *at++ = '.';
  at = options_.nanoseconds ? put_decimal(at, fraction, 9, '0')
                            : put_decimal(at, fraction / 1000, 6, '0');
  *at++ = ':';
  *at++ = ' ';
  output_.commit(at);
}

void ScriptPrinter::print_sample(const pipeline::Sample& sample) {
  const Style& style = style_of(sample.attr);
  const ScriptFieldSet fields = style.fields;
  if (fields.empty()) return;
  TaskText& task = tasks_[sample.thread->serial % tasks_.size()];
  if (task.serial != sample.thread->serial || task.pid != sample.pid || task.style != &style)
    task = {sample.thread->serial, sample.pid, &style,
            task_text(style, sample.thread->comm, sample.pid, sample.tid)};
  print_start(*sample.event, style, task.text, sample.cpu);
  if (fields.has(ScriptField::period)) {
    char* at = put_decimal(output_.reserve(64), sample.period, 10, ' ');
    *at++ = ' ';
    output_.commit(at);
  }
  if (fields.has(ScriptField::event)) output_.write(style.event_name);
  if (fields.has(ScriptField::trace))
    output_.write(formats::printable(pipeline::trace_text(*sample.event, parts_.recording,
                                                          parts_.tasks.host(), parts_.locations)));
  if (fields.has(ScriptField::addr)) {
    const bool is_fault = parts_.recording.events()[sample.attr].attr.is_page_fault();
    output_.write(
        fmt::format("{:16x}{}", sample.data.address,
                    is_fault ? pipeline::place_text(parts_.locations, sample.data, fields) : ""));
  }
  std::optional<formats::SampleTail> tail;
  if (fields.has_any(pipeline::kTailFields)) {
    tail = parts_.recording.layout(*sample.event).tail(sample.event->bytes());
    output_.write(pipeline::memory_access_text(*tail, fields));
  }
  if (style.has_stack) {
    output_.write("\n");
    frames_.write_stack(sample.stack, fields);
  } else if (fields.has(ScriptField::ip)) {
    frames_.write_leaf(sample.leaf, fields);
  }
  if (tail)
    output_.write(pipeline::closing_fields_text(parts_.recording.architecture(), parts_.locations,
                                                sample, *tail, fields));
  output_.write("\n");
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
    print_start(event, style,
                task_text(style, parts_.tasks.machine_of_record(event).thread(pid, tid).comm,
                          id.pid, id.tid),
                id.cpu);
  }
  output_.write(pipeline::describe_record(parts_.recording, event) + '\n');
}
}  // namespace pipex::stages
