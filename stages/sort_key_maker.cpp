#include "stages/sort_key_maker.h"

#include <fmt/core.h>

#include "formats/perf/data_source.h"
#include "formats/text/lines.h"

namespace pipex::stages {

using formats::SampleTail;
using pipeline::Sample;

SortKeyMaker::SortKeyMaker(const Parts& parts, Options options)
    : parts_(parts), options_(std::move(options)) {
  for (const Key& key : options_.keys) texts_of_.push_back(text_of(key));
}

SortKeyMaker::TextOf SortKeyMaker::text_of(const Key& key) {
  using formats::DataSource;
  const auto of_source = [](std::string (DataSource::*part)() const) {
    return [part](const Sample&, const SampleTail& tail) {
      return (DataSource(tail.data_source).*part)();
    };
  };
  if (key.is_trace_field)
    return [this, key](const Sample& sample, const SampleTail& tail) {
      return field_text(key, sample, tail.raw);
    };
  const std::map<std::string_view, TextOf> known{
      {"parent",
       [this](const Sample& sample, const SampleTail&) {
         const std::string_view name = parent_of(sample);
         return std::string(name.empty() ? "[other]" : name);
       }},
      {"time", [this](const Sample& sample, const SampleTail&) { return time_text(sample.time); }},
      {"trace", [this](const Sample& sample,
                       const SampleTail& tail) { return raw_trace_text(sample, tail.raw); }},
      {"cgroup",
       [this](const Sample&, const SampleTail& tail) {
         const std::string path = parts_.recording.cgroup_path(tail.cgroup);
         return tail.cgroup == 0 ? "N/A" : path.empty() ? "unknown" : path;
       }},
      {"socket",
       [cpus = parts_.recording.cpu_topology().cpus](const Sample& sample, const SampleTail&) {
         const i32 socket =
             sample.cpu >= 0 && sample.cpu < std::ssize(cpus) ? cpus[sample.cpu].socket : -1;
         return socket < 0 ? "-001" : fmt::format("{:03}", socket);
       }},
      {"mem", of_source(&DataSource::level)},
      {"snoop", of_source(&DataSource::snoop)},
      {"tlb", of_source(&DataSource::tlb)},
      {"locked", of_source(&DataSource::lock)},
      {"blocked", of_source(&DataSource::blocking)},
      {"local_ins_lat",
       [](const Sample&, const SampleTail& tail) {
         return std::to_string(tail.instruction_latency);
       }},
      {"local_p_stage_cyc",
       [](const Sample&, const SampleTail& tail) { return std::to_string(tail.third_latency); }}};
  return known.at(key.name);
}

std::string SortKeyMaker::time_text(u64 time) const {
  time -= time % options_.time_quantum;
  return options_.shows_nanoseconds
             ? fmt::format("{}.{:09}", time / kSecond, time % kSecond)
             : fmt::format("{}.{:06}", time / kSecond, time % kSecond / 1000);
}

const std::vector<formats::TraceField>& SortKeyMaker::fields_of(const Sample& sample) {
  const auto [known, is_new] = fields_.try_emplace(sample.event);
  const formats::Attr& attr = parts_.recording.events()[sample.event].attr;
  if (is_new && attr.get(formats::Attr::kType) == formats::Attr::kTracepoint &&
      parts_.recording.tracepoints() != nullptr)
    known->second = formats::TraceField::all_of(*parts_.recording.tracepoints(),
                                                attr.get(formats::Attr::kConfig));
  return known->second;
}

std::string SortKeyMaker::raw_trace_text(const Sample& sample, Bytes raw) {
  std::string text;
  for (const formats::TraceField& field : fields_of(sample))
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", field.name,
                        field.value_in(raw).value_or("N/A"));
  return text.empty() ? "N/A" : text;
}

std::string SortKeyMaker::field_text(const Key& key, const Sample& sample, Bytes raw) {
  const auto& fields = fields_of(sample);
  const auto field = std::ranges::find(fields, key.name, &formats::TraceField::name);
  if (field == fields.end()) return "N/A";
  if (!key.is_raw && field->kind != formats::TraceField::Kind::text) {
    const std::string printed = parts_.trace_text.of(batch_->thread_of(sample), sample);
    for (const std::string_view word : formats::split(printed, " ")) {
      if (word.starts_with(key.name + '='))
        return std::string(formats::trimmed_end(word.substr(key.name.size() + 1), ","));
    }
  }
  return field->value_in(raw).value_or("N/A");
}

bool SortKeyMaker::is_parent(const pipeline::Name& name) {
  if (name.number >= is_parent_.size()) is_parent_.resize(name.number + 1);
  std::optional<bool>& matches = is_parent_[name.number];
  if (!matches) matches = !name.empty() && options_.parent.is_found_in(name.text);
  return *matches;
}

std::string_view SortKeyMaker::parent_of(const Sample& sample) {
  std::string_view parent;
  const auto try_name = [&](const pipeline::Name& name) {
    if ((parent.empty() || options_.takes_outermost_parent) && is_parent(name)) parent = name.text;
  };
  batch_->for_each_frame(sample, [&](const pipeline::Frame& frame) {
    for (const pipeline::SourceFrame& inlined : frame.location->sources())
      try_name(*inlined.function);
    try_name(frame.location->name());
  });
  return parent;
}

void SortKeyMaker::process(pipeline::SampleBatch& batch) {
  batch_ = &batch;
  if (std::exchange(generation_, batch.locations->generation()) != generation_) is_parent_.clear();
  if (options_.needs_name)
    std::erase_if(batch.samples, [&batch](const Sample& sample) {
      return batch.leaf_of(sample).location->name().empty();
    });
  for (Sample& sample : batch.samples) {
    if (options_.needs_parent && parent_of(sample).empty()) sample.is_selected = false;
    const SampleTail tail = tail_of(parts_.recording, sample);
    if (options_.uses_sample_weight) sample.period = std::max<u64>(tail.weight, 1);
    std::string& keys = batch.sort_keys.emplace_back();
    for (const TextOf& text_of_key : texts_of_)
      keys.append(text_of_key(sample, tail)).push_back('\0');
  }
}

}  // namespace pipex::stages
