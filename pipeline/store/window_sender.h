#pragma once

#include <chrono>

#include <boost/unordered/unordered_flat_map.hpp>

#include "pipeline/store/store_connection.h"

namespace pipex::pipeline {

// Inserts the frames and stacks that the server lacks, and then the window. That is one row, so a
// reader sees all of it or nothing. Rows with the same ID count once, so any step may be repeated.
class WindowSender {
 public:
  // A `fresh` window was just recorded. Any other may already be stored under a different start
  // time, so its ID is looked up before it is inserted.
  enum class Age : u8 { fresh, any };

  WindowSender(StoreConnection& connection, u64 most_bytes)
      : connection_(connection), most_bytes_(most_bytes) {}

  // Makes the tables if they are missing.
  void prepare();
  // Throws DecodeError if the file is damaged.
  void send(int window_file, Age age);

 private:
  using Rows = boost::unordered_flat_map<u64, std::string>;  // By hash.

  // Removes from `rows` the ones that the server already has, and records their IDs in `stored_`.
  void look_up(schema::Table table, Rows& rows);
  void insert_missing(schema::Table table, Rows& rows);
  void insert_window(Bytes row, Age age);

  StoreConnection& connection_;
  u64 most_bytes_;
  // By hash, the IDs of the frames and stacks that the server is known to have.
  boost::unordered_flat_map<u64, u64> stored_;
  std::optional<std::chrono::steady_clock::time_point> checked_at_;
};

}  // namespace pipex::pipeline
