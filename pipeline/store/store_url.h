#pragma once

#include "pipeline/core/user_label.h"
#include "pipeline/io/input.h"

namespace pipex::pipeline {

// clickhouse://[USER@]HOST[:PORT]/DATABASE[?KEY=VALUE&...], or clickhouses:// for TLS.
struct StoreUrl {
  // Throws std::runtime_error, which quotes nothing that could be a password.
  explicit StoreUrl(const std::string& text);

  std::string name;    // For messages.
  std::string server;  // As in "https://db:8443/".
  std::string user, database;
  UserLabels query;
};

}  // namespace pipex::pipeline
