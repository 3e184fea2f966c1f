#include "cli/store_export.h"

#include <fmt/core.h>

#include "pipeline/io/file_state.h"
#include "pipeline/io/this_machine.h"
#include "pipeline/profile/files/pprof_events.h"

namespace pipex::cli {

using pipeline::StoreConnection;

StoreExport::StoreExport(Job& job, const std::string& url, pipeline::UserLabels labels,
                         const std::optional<pipeline::WindowQueue::Options>& queue)
    : job_(job), url_(url), origin_{std::move(labels), ""} {
  origin_.labels.insert(origin_.labels.end(), url_.query.begin(), url_.query.end());
  for (const auto& [key, value] : origin_.labels) {
    if (std::ranges::count(origin_.labels, key, &pipeline::UserLabel::key) > 1)
      throw std::runtime_error(fmt::format("the label '{}' is given twice", key));
    if (key == "since" || key == "until" || key.find('=') != std::string::npos ||
        contains(pipeline::pprof_label::kAll, key))
      throw std::runtime_error(fmt::format("'{}' cannot be a label's key; choose another", key));
  }
  if (!queue) {
    sender_.emplace(connection_.emplace(url_, 60), job.budget.quota(pipeline::quotas::kSentRows))
        .prepare();
    return;
  }
  // A wrong password is better found now. The connection closes before a command could inherit it.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  StoreConnection first(url_, 60,
                        [deadline] { return std::chrono::steady_clock::now() < deadline; });
  try {
    first.has_tables();
  } catch (const StoreConnection::Refusal&) {
    throw;
  } catch (const std::runtime_error&) {
    // The queue reports the error if it persists at the first window.
  }
  queue_.emplace(url_, *queue, job.budget, job.messages);
}

void StoreExport::start(const RecordedTimes& times) {
  recorded_times_ = times;
  if (queue_) queue_->start();
}

void StoreExport::complete_plan(const Source& source, bool /*is_alone*/, stages::Plan& plan) {
  if (pipeline::Input::is_store_url(source.name))
    throw std::runtime_error(
        "copying between ClickHouse databases would merge their windows; copy the tables with SQL");
  plan.profiling->contents.details = pipeline::WindowWriter::kDetails;
  // Store idle windows too, since rates are divided by the total length of the windows.
  plan.profiling->delivers_empty_windows = true;
  if (auto& windows = plan.profiling->windows) windows->ends_empty_ones = true;
  // The first input gives the host and the time, if the profile does not.
  if (!origin_.host.empty()) return;
  if (source.recording != nullptr)
    origin_.host = source.recording->text_feature(formats::feature::kHostname);
  if (origin_.host.empty()) origin_.host = pipeline::running_host_name();
  if (const auto file = pipeline::file_state(source.name); file.exists() && !file.is_pipe())
    origin_.file_seconds = static_cast<u64>(file.modified_at_ns) / kSecond;
}

pipeline::WindowWriter& StoreExport::writer() {
  return writer_ ? *writer_ : writer_.emplace(origin_, job_.budget);
}

void StoreExport::add_part(const pipeline::Profile& part, const pipeline::EventChoice& events) {
  writer().add(part, events);
}

void StoreExport::write(const pipeline::Profile& profile, const pipeline::Timeline& /*timeline*/,
                        const pipeline::EventChoice& events, u64 /*window*/) {
  const auto [start, end] = recorded_times_();
  const bool is_window = !profile.window.is_empty();
  const bool is_empty = std::ranges::none_of(profile.totals, &pipeline::Weight::period);
  if (is_empty && !is_window && start == 0) return writer_.reset();
  pipeline::TimeSpan span = profile.window_or_times();
  if (start != 0) {
    const u64 first = std::max(start, last_.span.last);
    span = {first, std::max(first, is_window ? span.last : end)};
  }
  last_ = {events.event().name.empty() ? profile.event(0) : events.event(), span,
           profile.wall_clock_offset_ns, profile.quality};
  // The profile's counts are cumulative, but queries sum the windows, so store the increase.
  last_.quality.lost_samples -= earlier_.lost_samples;
  last_.quality.kept_samples -= earlier_.kept_samples;
  last_.quality.cut_stacks -= earlier_.cut_stacks;
  earlier_ = profile.quality;
  writer().add_last(profile, events);
  send();
}

void StoreExport::send() {
  const pipeline::UniqueFd file = writer().finish(last_);
  writer_.reset();
  if (queue_) queue_->add(file.get());
  if (sender_) sender_->send(file.get(), pipeline::WindowSender::Age::any);
}

void StoreExport::finish() {
  if (const u64 end = recorded_times_().second; last_.span.last != 0 && end > last_.span.last) {
    last_.span = {last_.span.last, end};
    last_.quality = {};
    send();
  }
  if (queue_) queue_->finish();
}

}  // namespace pipex::cli
