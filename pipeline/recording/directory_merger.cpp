#include "pipeline/recording/directory_merger.h"

#include <queue>

#include "pipeline/recording/event_queue.h"

namespace pipex::pipeline {
namespace {
// One file. Its floor is the oldest time in its latest piece: the file is nearly sorted, and that
// leaves a whole piece of slack for records that are not.
class DirectoryLane final : public Stage {
 public:
  DirectoryLane(DirectoryFile file, const RecordSplitter::Parts& around, ChunkPool& pool,
                EventQueue& queue)
      : file_(std::move(file)),
        queue_(queue),
        chain_(around.next),
        source_(file_.range, pool),
        splitter_(
            {around.recording, around.budget, around.messages, pool, *this, around.lookahead}) {}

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
      throw formats::DecodeError(file_.name, error);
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
  DirectoryFile file_;
  EventQueue& queue_;
  Stage& chain_;
  FileSource source_;
  RecordSplitter splitter_;
  u64 floor_ = 0;
  std::optional<u64> oldest_;
};
}  // namespace

void merge_files(std::vector<DirectoryFile> files, const RecordSplitter::Parts& around,
                 const std::function<void(u64)>& on_piece) {
  // Small chunks, because every file pins a few and a machine may have hundreds of CPUs.
  ChunkPool pool(around.budget, 32 * kKiB);
  EventQueue queue(around.budget, [&around](const Batch& batch) { around.next.on_batch(batch); });
  std::vector<std::unique_ptr<DirectoryLane>> lanes;
  using Turn =
      std::pair<u64, std::size_t>;  // On a tie the first file, with the start-up records, leads.
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  for (DirectoryFile& file : files) {
    turns.emplace(0, lanes.size());
    lanes.push_back(std::make_unique<DirectoryLane>(std::move(file), around, pool, queue));
  }
  std::exception_ptr damage;
  for (u64 since_round = 0; !turns.empty();) {
    const auto [floor, index] = turns.top();
    turns.pop();
    queue.deliver_up_to(floor);
    if (queue.shed_if_over_budget()) ++around.recording.tally.early_flushes;
    if (since_round >= kMiB / 4) {
      around.next.on_round();
      since_round = 0;
    }
    u64 bytes = 0;
    try {
      bytes = lanes[index]->advance();
    } catch (const formats::DecodeError&) {
      if (!damage) damage = std::current_exception();
    }
    if (bytes == 0) {
      lanes[index].reset();
      continue;
    }
    turns.emplace(lanes[index]->floor(), index);
    since_round += bytes;
    on_piece(bytes);
  }
  queue.deliver_all();
  around.recording.tally.late_events += queue.late_events();
  if (damage) std::rethrow_exception(damage);
}
}  // namespace pipex::pipeline
