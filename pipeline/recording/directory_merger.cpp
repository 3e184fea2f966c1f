#include "pipeline/recording/directory_merger.h"

#include <queue>

namespace pipex::pipeline {
// One file. Its floor is the oldest time in its latest piece: the file is nearly sorted, and that
// leaves a whole piece of slack for records that are not.
class DirectoryMerger::Lane final : public Stage {
 public:
  Lane(DirectoryMerger& merger, std::string name, const FileRange& range, UniqueFd file)
      : name_(std::move(name)),
        file_(std::move(file)),
        queue_(merger.queue_),
        chain_(merger.around_.next),
        source_(range, merger.pool_),
        splitter_({merger.around_.recording, merger.around_.budget, merger.around_.messages,
                   merger.pool_, *this, merger.around_.lookahead}) {}

  // Returns the bytes read, or zero at the end.
  u64 advance() {
    try {
      const auto piece = source_.next();
      if (!piece) {
        splitter_.finish();
        return 0;
      }
      oldest_.reset();
      splitter_.feed(*piece);
      floor_ = oldest_.value_or(floor_);
      return piece->bytes.size();
    } catch (const formats::DecodeError& error) {
      throw formats::DecodeError(name_, error);
    }
  }
  u64 floor() const { return floor_; }

  void before_change(Change change) override { chain_.before_change(change); }

  void on_batch(const Batch& batch) override {
    for (const Event& event : batch.events) {
      if (event.time != 0) oldest_ = std::min(oldest_.value_or(event.time), event.time);
    }
    queue_.push(batch.events);
  }

 private:
  std::string name_;
  UniqueFd file_;
  EventQueue& queue_;
  Stage& chain_;
  FileSource source_;
  RecordSplitter splitter_;
  u64 floor_ = 0;
  std::optional<u64> oldest_;
};

// Small chunks, because every file pins a few and a machine may have hundreds of CPUs.
DirectoryMerger::DirectoryMerger(const RecordSplitter::Surroundings& surroundings)
    : around_(surroundings),
      pool_(around_.budget, 32 * kKiB),
      queue_(around_.budget, [this](const Batch& batch) { around_.next.on_batch(batch); }) {}

DirectoryMerger::~DirectoryMerger() = default;

void DirectoryMerger::add_file(std::string name, const FileRange& range, UniqueFd file) {
  lanes_.push_back(std::make_unique<Lane>(*this, std::move(name), range, std::move(file)));
}

void DirectoryMerger::run(const std::function<void(u64)>& on_piece) {
  using Turn =
      std::pair<u64, std::size_t>;  // On a tie the first file, with the start-up records, leads.
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  for (std::size_t index = 0; index < lanes_.size(); ++index) turns.emplace(0, index);
  std::exception_ptr damage;
  for (u64 since_round = 0; !turns.empty();) {
    const auto [floor, index] = turns.top();
    turns.pop();
    queue_.deliver_up_to(floor);
    if (queue_.shed_if_over_budget()) ++around_.recording.tally.early_flushes;
    if (since_round >= kMiB / 4) {
      around_.next.on_round();
      since_round = 0;
    }
    u64 bytes = 0;
    try {
      bytes = lanes_[index]->advance();
    } catch (const formats::DecodeError&) {
      if (!damage) damage = std::current_exception();
    }
    if (bytes == 0) {
      lanes_[index].reset();
      continue;
    }
    turns.emplace(lanes_[index]->floor(), index);
    since_round += bytes;
    on_piece(bytes);
  }
  queue_.deliver_all();
  around_.recording.tally.late_events += queue_.late_events();
  if (damage) std::rethrow_exception(damage);
}
}  // namespace pipex::pipeline
