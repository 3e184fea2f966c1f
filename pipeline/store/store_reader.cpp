#include "pipeline/store/store_reader.h"

#include "pipeline/profile/files/pprof_events.h"
#include "pipeline/store/window_writer.h"

namespace pipex::pipeline {
namespace {

FrameId imported_frame(const schema::Frame& stored, StackImporter& importer) {
  const ImportOptions& options = importer.options();
  Profile& profile = importer.profile();
  const auto text = [&profile](const std::string& own) { return profile.texts.intern(own); };
  const bool has_origins = options.details.has(Detail::origins);
  const FrameId id =
      importer.frame({.module = importer.module_at(stored.module, text(stored.build_id)).first,
                      .function = text(options.demangle || stored.symbol.empty() ? stored.function
                                                                                 : stored.symbol),
                      .file = options.details.has(Detail::lines) ? text(stored.file) : 0,
                      .line = stored.line,
                      .symbol = has_origins ? text(stored.symbol) : 0,
                      .defining_file = has_origins ? text(stored.defining_file) : 0,
                      .mode = formats::cpu_mode(stored.mode),
                      .is_inlined = stored.is_inlined != 0});
  if (options.details.has(Detail::lines)) profile.set_start_line(id, stored.start_line);
  return id;
}

}  // namespace

StoreReader::StoreReader(const StoreUrl& url, const Options& options, MemoryBudget& budget)
    : options_(options), budget_(budget), connection_(url, 3600) {
  // Aggregation queries may be slow, but a server that does not answer this one in 20 s is stuck.
  if (!StoreConnection(url, 20).has_tables())
    connection_.fail("no profile has been written to this database");
  const auto is_host = [&options](const std::string& key) {
    return options.splits_hosts && key == WindowWriter::kHost;
  };
  sums_.emplace(
      connection_, options.filter,
      [&](const std::string& key) { return is_host(key) || options.wants_key(key); }, budget);
  for (const WindowSums::Section& section : sums_->sections) {
    const auto& labels = sums_->groups[section.group];
    const auto host = std::ranges::find_if(labels, is_host, &SampleLabel::key);
    // Skip a host that has no stacks (it was idle), so that it does not count as a run.
    if (!options.splits_hosts || section.end - section.first > WindowSums::kFigures)
      sections_[host != labels.end() ? host->value : ""].push_back(section);
  }
  if (sections_.empty()) sections_.try_emplace("");
}

std::vector<std::string> StoreReader::hosts() const {
  std::vector<std::string> names;
  names.reserve(sections_.size());
  for (const auto& [host, sections] : sections_) names.push_back(host);
  return names;
}

ProfileFile StoreReader::read(const std::string& host, ImportOptions options, Messages& messages) {
  options.selection.labels.clear();
  StackImporter importer(std::move(options), budget_);
  Profile& profile = importer.profile();
  profile.events = sums_->events;
  frame_ids_.clear();
  std::vector<u64> lengths(profile.events.size());
  for (const WindowSums::Section& section : sections_.at(host)) {
    profile.quality += section.quality;
    lengths[section.event] += section.length_ns;
    add_section(section, importer);
  }
  importer.finish();
  for (u32 event = 0; event < lengths.size(); ++event)
    profile.events[event].recorded_ns = lengths[event];
  profile.wall_clock_offset_ns = sums_->first_second * kSecond;
  profile.times.cover({0, (sums_->last_second - sums_->first_second) * kSecond});
  return {importer, budget_, messages};
}

void StoreReader::add_section(const WindowSums::Section& section, StackImporter& importer) {
  constexpr std::size_t kSumsAtOnce = 4096;
  const u64 most_ahead = budget_.quota(quotas::kImportedTables) / 32 / sizeof(WindowSums::Sum);
  for (u64 place = section.first + WindowSums::kFigures; place < section.end;) {
    for (const WindowSums::Sum& sum :
         sums_->read(place, std::min<u64>(kSumsAtOnce, section.end - place))) {
      if (dictionary_.find(sum.stack) == nullptr) {
        std::vector<u64> ids;
        for (const WindowSums::Sum& later : sums_->read(place, most_ahead))
          ids.push_back(later.stack);
        if (dictionary_.fetch(ids)) frame_ids_.clear();
      }
      const schema::Stack* stack = dictionary_.find(sum.stack);
      if (stack == nullptr) connection_.fail("the server's reply is not what was asked for");
      if (add_stack(*stack, sum, section.event, importer)) frame_ids_.clear();
      ++place;
    }
  }
}

bool StoreReader::is_selected(const schema::Stack& stack, std::vector<SampleLabel> labels) const {
  labels.push_back({std::string(pprof_label::kComm), stack.comm});
  labels.push_back({std::string(pprof_label::kState), stack.state});
  return std::ranges::all_of(options_.filter.labels, [&](const auto& wanted) {
    return !sums_->sample_keys.contains(wanted.first) ||
           std::ranges::any_of(labels, [&wanted](const SampleLabel& label) {
             return label.key == wanted.first && wanted.second.contains(label.value);
           });
  });
}

bool StoreReader::add_stack(const schema::Stack& stack, const WindowSums::Sum& sum, u32 event,
                            StackImporter& importer) {
  frame_ids_.resize(dictionary_.frames().size());
  for (const u64 place : stack.frames) {
    if (frame_ids_[place] == 0)
      frame_ids_[place] = imported_frame(dictionary_.frames()[place], importer);
    importer.push(frame_ids_[place]);
  }
  Label label{.event = event, .state = state_named(stack.state)};
  const bool keeps_labels = importer.options().details.has(Detail::sample_labels);
  bool has_wanted_labels = true;
  if (keeps_labels || !sums_->sample_keys.empty()) {
    std::vector<SampleLabel> labels = decode_labels(stack.sample_labels);
    labels.insert(labels.end(), sums_->groups[sum.group].begin(), sums_->groups[sum.group].end());
    has_wanted_labels = sums_->sample_keys.empty() || is_selected(stack, labels);
    if (keeps_labels)
      label.sample_labels = importer.profile().texts.intern(encode_labels(std::move(labels)));
  }
  const Weight weight{sum.samples, sum.period};
  return importer.end_stack(stack.comm, label, std::span(&weight, 1), has_wanted_labels);
}

}  // namespace pipex::pipeline
