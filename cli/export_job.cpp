#include "cli/export_job.h"

#include <fmt/core.h>

#include "cli/store_flags.h"
#include "cli/values.h"
#include "pipeline/profile/files/pprof_events.h"
#include "pipeline/recording/switch_sources.h"

namespace pipex::cli {

namespace {
// In whole seconds, a window lasts at least one.
std::vector<std::string> variables_of(const pipeline::Profile& profile, u64 window) {
  constexpr u64 kSecond = 1'000'000'000;
  pipeline::TimeSpan span = profile.window;
  if (span.first > span.last)
    span = {std::min(profile.first_time, profile.last_time), profile.last_time};
  const u64 start = span.first + profile.wall_clock_offset_ns;
  const u64 end = span.last + profile.wall_clock_offset_ns;
  return {
      fmt::format("PIPEX_WINDOW={}", window), fmt::format("PIPEX_WINDOW_START={}", start / kSecond),
      fmt::format("PIPEX_WINDOW_END={}", std::max(end / kSecond, start / kSecond + 1)),
      fmt::format("PIPEX_WINDOW_START_NS={}", start), fmt::format("PIPEX_WINDOW_END_NS={}", end)};
}
}  // namespace

void ExportOptions::add_flags(Flags& flags) {
  flags.add_value(0, "format", "NAME", pipeline::exporter_names() + " (needed unless -o picks one)",
                  [this](const std::string& value) {
                    format = pipeline::exporter_named(value);
                    if (format == nullptr)
                      throw std::runtime_error(fmt::format("pipex has no format '{}'; it has {}",
                                                           value, pipeline::exporter_names()));
                  });
  {
    const Flags::Group group(flags, "Windows");
    flags.add_value(0, "every", "DURATION",
                    "write a file for each window of sample time; %n in -o is its number",
                    [this](const std::string& value) { window_ns = parse_duration(value); });
    flags.add_value(0, "exec", "COMMAND",
                    "run this shell command for each finished file, with the file's path as $1",
                    command);
    add_queue_flags(flags, queue);
  }
  add_label_flag(flags, "add this label to every sample (pprof and ClickHouse)", labels);
  const Flags::Group group(flags, "Pages and flame graphs");
  add_presentation_flags(flags, presentation);
  flags.add_switch(0, "source", "put the hot lines of the hottest functions into a page",
                   has_source);
  add_source_path_flags(flags, source_paths);
}

void ExportOptions::choose_format() {
  if (format == nullptr && !is_for_store()) format = pipeline::exporter_of_path(output);
}

void ExportOptions::check() const {
  if (is_for_store() && (format != nullptr || !command.empty()))
    throw std::runtime_error("--format and --exec are for files, and not for ClickHouse");
  if (queue && !is_for_store())
    throw std::runtime_error(
        "--queue-dir and --queue-limit are for an -o that is a ClickHouse URL");
  if (!is_export() && (window_ns != 0 || !command.empty()))
    throw std::runtime_error(
        "--every and --exec need an export: a --format, or an -o with a known extension");
  if (window_ns != 0 && !is_for_store() && output.find("%n") == std::string::npos)
    throw std::runtime_error("--every needs an -o name with %n in it, for the window's number");
  if (!command.empty() && pipeline::Target::descriptor_named(output))
    throw std::runtime_error("--exec needs a file; name one with -o");
  check_presentation(presentation, format != nullptr && format->is_drawn());
  if (!labels.empty() && !is_for_store() && (format == nullptr || !format->has_labels))
    throw std::runtime_error("--label applies only to --format pprof and to ClickHouse");
  for (const pipeline::UserLabel& label : labels) {
    if (std::ranges::count(pipeline::pprof_label::kAll, label.key) > 0)
      throw std::runtime_error(
          fmt::format("--label: pipex sets '{}' itself; choose another key", label.key));
  }
  if (has_source && (format == nullptr || format->name != "html"))
    throw std::runtime_error("--source is for the format html");
  if (!has_source && !source_paths.prefix.empty())
    throw std::runtime_error("--prefix needs --source");
  check_source_paths(source_paths);
}

ExportJob::ExportJob(Job& job, const ExportOptions& options, const Inputs* inputs)
    : job_(job),
      options_(options),
      inputs_(inputs),
      // Of several inputs, the merger makes the choice.
      events_(inputs == nullptr || inputs->size() == 1 ? options.event : ""),
      access_(job) {
  check_event_choice(job.options, options.event);
  if (options.is_for_store()) {
    // What is live cannot be read again.
    const bool is_live = inputs == nullptr || (options.window_ns != 0 && !inputs->are_files());
    store_.emplace(
        job, options.output, options.labels,
        is_live ? options.queue.value_or(pipeline::WindowQueue::Options()) : options.queue);
    return;
  }
  if (options.format->needs_timeline && job.options.weighing == pipeline::Weighing::latency)
    throw std::runtime_error(
        "a Firefox profile counts samples, so it cannot be weighed by --latency; use .html");
  if (options.window_ns != 0)
    first_window_ = pipeline::NumberedFiles(options.output).first_free_number();
  open(0);
  if (options.format->is_binary && target_->output().is_terminal())
    throw std::runtime_error("this format is binary; name a file with -o");
  if (!options.command.empty()) command_.emplace(options.command, job.messages);
}

std::string ExportJob::path_of(u64 window) const {
  return options_.window_ns == 0
             ? options_.output
             : pipeline::NumberedFiles(options_.output).path_of(first_window_ + window);
}

void ExportJob::open(u64 window) {
  const std::string path = path_of(window);
  if (inputs_ != nullptr && inputs_->is_at(path))
    throw std::runtime_error((path == "-" ? "standard output" : path) +
                             " is the input, so it cannot also be the output");
  target_.reset();
  target_ = std::make_unique<pipeline::Target>(path, job_.budget, &job_.interrupts);
}

void ExportJob::run(Inputs& inputs, Stream stream, std::function<void()> check) {
  check_ = std::move(check);
  is_prompt_ = stream == Stream::prompt;
  const std::shared_ptr<void> hands_on_what_is_written(nullptr, [this](void*) {
    if (command_) command_->finish();
  });
  if (store_) store_->start();
  read_merged(
      job_, inputs, [&](const Source& source) { return plan_for(source, inputs.size()); },
      options_.event);
  if (store_) store_->finish();
}

pipeline::ProfileBuilder::Options ExportJob::contents_for(const Source& source, std::size_t inputs,
                                                          pipeline::Weighing weighing) {
  using pipeline::SwitchSources;
  pipeline::ProfileBuilder::Options contents{.details = pipeline::WindowWriter::kDetails};
  if (store_ || !options_.format->is_drawn())
    contents.shrinking.hand_over = std::bind_front(&ExportJob::write_part, this);
  if (store_) return contents;
  contents.details = options_.format->details;
  contents.keeps_timeline = options_.format->needs_timeline;
  contents.keeps_time_bins =
      options_.format->shows_time && inputs == 1 && source.recording != nullptr;
  if (contents.keeps_time_bins && weighs_waits(weighing) &&
      SwitchSources(*source.recording).has(SwitchSources::Role::wake_up))
    contents.details |= {pipeline::Detail::wakers, pipeline::Detail::waker_stacks};
  return contents;
}

stages::Plan ExportJob::plan_for(const Source& source, std::size_t inputs) {
  if ((!store_ && options_.format->needs_timeline) || options_.window_ns != 0) {
    const char* feature = options_.window_ns != 0 ? "--every" : "a Firefox profile";
    if (inputs > 1)
      throw std::runtime_error(fmt::format("{} needs a single recording as input", feature));
    if (source.recording == nullptr)
      throw std::runtime_error(fmt::format("{}, which lacks the timestamps that {} needs",
                                           source.description(), feature));
  }
  input_name_ = source.name;
  is_checked_ = source.recording != nullptr;
  if (is_checked_) events_.check(*source.recording);
  stages::Plan plan = job_.plan(stages::Plan::Tracking::for_samples);
  plan.profiling = {.contents = contents_for(source, inputs, plan.weighing),
                    .deliver = std::bind_front(&ExportJob::write, this),
                    .delivers_empty_windows = store_.has_value()};
  if (store_) store_->note_input(source);
  if (options_.window_ns != 0)
    plan.profiling->windows = {.length = options_.window_ns,
                               .ends_empty_ones = weighs_waits(plan.weighing) || store_,
                               .trusts_silence = is_prompt_};
  if (options_.has_source) plan.profiling->contents.details |= pipeline::Detail::lines;
  if (options_.has_source && inputs == 1) access_.borrow_from(plan);
  return plan;
}

void ExportJob::choose_events(const pipeline::Profile& profile) {
  if (profile.event(0).is_unnamed()) events_ = pipeline::EventChoice("");
  if (!is_checked_) events_.check(profile, input_name_);
  events_.choose(job_.messages, profile);
  job_.budget.make_room(profile.memory_use());
}

void ExportJob::write_part(const pipeline::Profile& part) {
  choose_events(part);
  if (store_) return store_->add_part(part, events_);
  if (!writer_ && options_.window_ns != 0) {
    parts_file_ = pipeline::open_temporary_file();
    parts_.emplace(parts_file_.get(), "a temporary file", job_.budget);
  }
  if (!writer_) writer_ = options_.format->start(parts_ ? *parts_ : target_->output());
  writer_->add({.services = job_.services(),
                .profile = part,
                .timeline = pipeline::Timeline(),
                .events = events_,
                .labels = options_.labels});
}

void ExportJob::write(const pipeline::Profile& profile, const pipeline::Timeline& timeline,
                      u64 window) {
  if (check_) check_();
  if (window != 0 && !store_) open(window);
  choose_events(profile);
  if (store_) return store_->write(profile, events_);
  std::optional<pipeline::ProfileBinaries> binaries;
  std::optional<pipeline::SourceFiles> sources;
  if (options_.has_source)
    sources.emplace(options_.source_paths, binaries.emplace(profile, access_.parts()),
                    job_.messages);
  const pipeline::ExportInput source{job_.services(),
                                     profile,
                                     timeline,
                                     events_,
                                     options_.presentation,
                                     sources ? &*sources : nullptr,
                                     options_.labels};
  if (const auto writer = std::move(writer_)) {
    writer->finish(source);
  } else {
    options_.format->write(source, target_->output());
  }
  if (parts_) target_->output().copy_from(parts_file_.get(), 0, parts_->drain());
  parts_.reset();
  target_->commit();
  if (command_) command_->run_for(path_of(window), variables_of(profile, first_window_ + window));
}

}  // namespace pipex::cli
