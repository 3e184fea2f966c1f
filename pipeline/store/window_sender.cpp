#include "pipeline/store/window_sender.h"

#include <fmt/core.h>

#include "pipeline/store/window_file.h"

namespace pipex::pipeline {

void WindowSender::prepare() {
  // Someone may have upgraded the schema, or made the tables anew.
  constexpr std::chrono::minutes kLongestTrust(10);
  const auto now = std::chrono::steady_clock::now();
  if (checked_at_ && now - *checked_at_ < kLongestTrust) return;
  stored_.clear();
  if (!connection_.has_tables()) connection_.create_tables();
  checked_at_ = now;
}

void WindowSender::look_up(schema::Table table, Rows& rows) {
  std::vector<u64> hashes;
  hashes.reserve(rows.size());
  for (const auto& [hash, row] : rows) hashes.push_back(hash);
  // Two hosts that insert a stack at once each give it an ID.
  connection_.select_rows(fmt::format("SELECT {0}, min(id) FROM {1} WHERE {0} IN {2} GROUP BY {0}",
                                      table == schema::kStacks ? "hash" : "id",
                                      connection_.table(table), sql_set(hashes)),
                          [&](formats::RowReader& row) {
                            u64 hash = 0;
                            u64 id = 0;
                            row.read(hash, id);
                            if (rows.erase(hash) > 0) stored_[hash] = id;
                          });
}

void WindowSender::insert_missing(schema::Table table, Rows& rows) {
  if (!rows.empty()) look_up(table, rows);
  if (rows.empty()) return;
  // Stacks with the same callers compress best side by side. Their frames follow a hash and a size.
  std::vector<std::pair<std::string_view, u64>> sorted;
  sorted.reserve(rows.size());
  for (const auto& [hash, row] : rows)
    sorted.emplace_back(std::string_view(row).substr(sizeof(hash) + 1), hash);
  std::ranges::sort(sorted);
  formats::RowWriter hashes;
  for (const auto& [text, hash] : sorted) hashes.put(hash);
  u64 next_id = schema::id_of(hashes.bytes());
  formats::RowWriter missing;
  for (const auto& [text, hash] : sorted) {
    if (table == schema::kStacks) missing.put(next_id);
    missing.put_encoded(formats::as_bytes(rows[hash]));
    stored_[hash] = table == schema::kStacks ? next_id++ : hash;
  }
  connection_.insert(table, missing.bytes());
  rows.clear();
}

void WindowSender::insert_window(Bytes row, Age age) {
  u64 window = 0;
  std::array<std::vector<u64>, 4> columns;
  auto& [hashes, samples, periods, high] = columns;
  formats::RowReader reader(row);
  reader.read(window, hashes, samples, periods);
  if (age == Age::any) {
    Rows own{{window, ""}};
    look_up(schema::kWindows, own);
    if (own.empty()) return;
  }
  // Equal weights side by side compress best.
  std::vector<std::tuple<u64, u64, u64>> sorted;
  sorted.reserve(hashes.size());
  for (std::size_t at = 0; at < hashes.size(); ++at)
    sorted.emplace_back(samples.at(at), periods.at(at), stored_.at(hashes[at]));
  std::ranges::sort(sorted);
  std::vector<u8> low;
  for (u64 at = 0, previous = 0; at < sorted.size(); ++at) {
    const u64 id = std::get<2>(sorted[at]);
    std::tie(samples[at], periods[at], std::ignore) = sorted[at];
    low.push_back(static_cast<u8>(id - previous));
    high.push_back((id - previous) >> 8);
    previous = id;
  }
  connection_.insert(schema::kWindows, formats::RowWriter()
                                           .put(window, low, high, samples, periods)
                                           .put_encoded(reader.rest())
                                           .bytes());
}

void WindowSender::send(int window_file, Age age) {
  constexpr u64 kBytesPerId = 40;
  constexpr std::size_t kMostRows = 20'000;
  Rows frames;
  Rows stacks;
  u64 bytes = 0;
  if (stored_.size() * kBytesPerId > most_bytes_ / 2) stored_ = {};
  prepare();
  const auto checked_at = std::exchange(checked_at_, {});  // After a failure, nothing is known.
  for_each_window_row(window_file, [&](schema::Table table, u64 hash, Bytes row) {
    if (table != schema::kWindows) {
      if (stored_.contains(hash)) return;
      (table == schema::kFrames ? frames : stacks).emplace(hash, formats::as_text(row));
      bytes += row.size();
      if (bytes < most_bytes_ / 8 && frames.size() + stacks.size() < kMostRows) return;
    }
    insert_missing(schema::kFrames, frames);
    insert_missing(schema::kStacks, stacks);
    bytes = 0;
    if (table == schema::kWindows) insert_window(row, age);
  });
  checked_at_ = checked_at;
}

}  // namespace pipex::pipeline
