#include "packaging/api/state.h"
#include "pipeline/io/target.h"
#include "pipeline/profile/shrink_profile.h"
#include "pipeline/views/export/exporters.h"

namespace pipex {
namespace {
const pipeline::Exporter& exporter_for(const std::string& path, Profile::Format format) {
  using enum Profile::Format;
  const pipeline::Exporter* exporter =
      format == by_ending ? pipeline::exporter_of_path(path)
                          : pipeline::exporter_named(format == folded        ? "folded"
                                                     : format == flame_graph ? "flamegraph"
                                                                             : "pprof");
  if (exporter == nullptr || exporter->needs_timeline)
    throw std::runtime_error(path +
                             " does not end in .folded, .svg, .pprof or .pb.gz; name a format");
  return *exporter;
}

StackFrame shown_frame(const pipeline::Profile& profile, const pipeline::ProfileFrame& frame) {
  const pipeline::ProfileModule& module = profile.module_of(frame);
  return {.function = profile.texts[frame.function],
          .module = frame.module != 0 ? profile.texts[module.path] : "",
          .build_id = profile.texts[module.build_id],
          .file = profile.texts[frame.file],
          .line = frame.file != 0 ? frame.line : 0,
          .address = profile.elf_address_of(frame),
          .is_inlined = frame.is_inlined,
          .is_in_kernel = formats::is_kernel(frame.mode)};
}
}  // namespace

Profile::Profile(std::unique_ptr<State> state) : state_(std::move(state)) {}
Profile::Profile(Profile&&) noexcept = default;
Profile& Profile::operator=(Profile&&) noexcept = default;
Profile::~Profile() = default;

std::vector<Profile::Event> Profile::events() const {
  const pipeline::Profile& profile = state_->profile;
  std::vector<Event> events;
  events.reserve(profile.events.size());
  for (const pipeline::ProfileEvent& event : profile.events)
    events.push_back({event.name, event.counts_nanoseconds ? "nanoseconds" : "count"});
  for (u32 id = 0; id < profile.entries.size(); ++id) {
    Event& event = events[profile.labels[profile.entries[id].label].event];
    event.count += profile.entries.value(id).samples;
    event.period += profile.entries.value(id).period;
  }
  return events;
}

std::uint64_t Profile::lost_samples() const { return state_->profile.quality.lost_samples; }

void Profile::for_each(const std::function<void(const Samples&)>& visit) const {
  const pipeline::Profile& profile = state_->profile;
  std::vector<StackFrame> stack;
  for (u32 id = 0; id < profile.entries.size(); ++id) {
    const pipeline::ProfileEntry& entry = profile.entries[id];
    stack.clear();
    for (const pipeline::FrameId frame : profile.frames_of(entry.stack))
      stack.push_back(shown_frame(profile, profile.frames[frame]));
    const pipeline::Label& label = profile.labels[entry.label];
    visit({.event = profile.events[label.event].name,
           .command = profile.texts[label.comm],
           .pid = label.pid,
           .tid = label.tid,
           .stack = stack,
           .count = profile.entries.value(id).samples,
           .period = profile.entries.value(id).period});
  }
}

void Profile::merge(const Profile& other) {
  pipeline::Profile& profile = state_->profile;
  pipeline::MemoryBudget& budget = state_->engine->budget;
  budget.make_room(other.state_->profile.memory_use());
  profile.merge(other.state_->profile);
  state_->charge.set(profile.memory_use());
  if (profile.memory_use() <= budget.quota(pipeline::quotas::kProfile)) return;
  pipeline::Messages messages(state_->engine->on_warning);
  pipeline::shrink_to_quota(profile, budget, {});
  pipeline::warn_if_shrunk(profile, budget, messages);
  state_->charge.set(profile.memory_use());
}

void Profile::write(const std::string& path, Format format, const std::string& event) const {
  Engine::State& engine = *state_->engine;
  const pipeline::Exporter& exporter = exporter_for(path, format);
  pipeline::Messages messages(engine.on_warning);
  pipeline::EventChoice events(event);
  events.check(state_->profile);
  events.choose(messages, state_->profile);
  pipeline::Target target(path, engine.budget);
  engine.budget.make_room(state_->profile.memory_use());
  exporter.write(
      {{engine.budget, messages, engine.workers}, state_->profile, pipeline::Timeline(), events},
      target.output());
  target.commit();
}

}  // namespace pipex
