#include "cli/file_export.h"

#include <fmt/core.h>

#include "pipeline/io/numbered_files.h"
#include "pipeline/recording/switch_sources.h"

namespace pipex::cli {

namespace {
// PIPEX_WINDOW_END, in whole seconds, is at least one more than PIPEX_WINDOW_START.
std::vector<std::string> variables_of(const pipeline::Profile& profile, u64 window) {
  const pipeline::TimeSpan span = profile.window_or_times();
  const u64 start = span.first + profile.wall_clock_offset_ns;
  const u64 end = span.last + profile.wall_clock_offset_ns;
  return {
      fmt::format("PIPEX_WINDOW={}", window), fmt::format("PIPEX_WINDOW_START={}", start / kSecond),
      fmt::format("PIPEX_WINDOW_END={}", std::max(end / kSecond, start / kSecond + 1)),
      fmt::format("PIPEX_WINDOW_START_NS={}", start), fmt::format("PIPEX_WINDOW_END_NS={}", end)};
}
}  // namespace

FileExport::FileExport(Job& job, const ExportOptions& options, const Inputs* inputs)
    : job_(job), options_(options), inputs_(inputs), access_(job) {
  if (options.format->needs_timeline && job.options.weighing == pipeline::Weighing::latency)
    throw std::runtime_error(
        "a Firefox profile counts samples, so it cannot be weighed by --latency; use .html");
  if (options.window_ns != 0) first_window_ = pipeline::first_free_number(options.output);
  open(0);
  if (options.format->is_binary && target_->output().is_terminal())
    throw std::runtime_error("this format is binary; name a file with -o");
  if (!options.command.empty())
    command_.emplace(options.command, std::chrono::nanoseconds(options.window_ns), job.messages);
}

std::string FileExport::path_of(u64 window) const {
  return options_.window_ns == 0 ? options_.output
                                 : pipeline::numbered_path(options_.output, first_window_ + window);
}

void FileExport::open(u64 window) {
  const std::string path = path_of(window);
  if (inputs_ != nullptr && inputs_->is_at(path))
    throw std::runtime_error((path == "-" ? "standard output" : path) +
                             " is the input, so it cannot also be the output");
  target_.reset();
  target_ = std::make_unique<pipeline::Target>(path, job_.budget, &job_.interrupts);
}

void FileExport::complete_plan(const Source& source, bool is_alone, stages::Plan& plan) {
  using pipeline::Detail;
  using pipeline::SwitchSources;
  const pipeline::Exporter& format = *options_.format;
  if (format.needs_timeline) require_times(source, is_alone, "a Firefox profile");
  pipeline::ProfileBuilder::Options& contents = plan.profiling->contents;
  contents.details = format.details;
  contents.keeps_timeline = format.needs_timeline;
  contents.keeps_time_bins = format.shows_time && is_alone && source.recording != nullptr;
  if (contents.keeps_time_bins && weighs_waits(plan.weighing) &&
      SwitchSources(*source.recording).has(SwitchSources::Role::wake_up))
    contents.details |= {Detail::wakers, Detail::waker_stacks};
  if (options_.has_source) contents.details |= Detail::lines;
  if (options_.has_source && is_alone) access_.borrow_from(plan);
}

void FileExport::add_part(const pipeline::Profile& part, const pipeline::EventChoice& events) {
  if (!writer_ && options_.window_ns != 0) {
    parts_file_ = pipeline::open_temporary_file();
    parts_.emplace(parts_file_.get(), "a temporary file", job_.budget);
  }
  if (!writer_) writer_ = options_.format->start(parts_ ? *parts_ : target_->output());
  writer_->add({.services = job_.services(),
                .profile = part,
                .timeline = pipeline::Timeline(),
                .events = events,
                .labels = options_.labels});
}

void FileExport::write(const pipeline::Profile& profile, const pipeline::Timeline& timeline,
                       const pipeline::EventChoice& events, u64 window) {
  if (window != 0) open(window);
  std::optional<pipeline::ProfileBinaries> binaries;
  std::optional<pipeline::SourceFiles> sources;
  if (options_.has_source)
    sources.emplace(options_.source_paths, binaries.emplace(profile, access_.parts()),
                    job_.messages);
  const pipeline::ExportInput source{job_.services(),
                                     profile,
                                     timeline,
                                     events,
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

void FileExport::finish() {
  if (command_) command_->finish();
}

}  // namespace pipex::cli
