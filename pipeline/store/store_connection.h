#pragma once

#include <span>

#include "formats/http_client.h"
#include "pipeline/store/schema.h"
#include "pipeline/store/store_url.h"

namespace pipex::pipeline {

// Runs queries on the database of a URL. All methods throw std::runtime_error.
class StoreConnection {
 public:
  // Trying again later will not help: the login or the schema is wrong.
  struct Refusal : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  StoreConnection(StoreUrl url, int silent_seconds, std::function<bool()> go_on = {});

  // False if the tables have not been made. It refuses a newer schema.
  bool has_tables();
  void create_tables();

  // The rows come as RowBinary.
  void select(const std::string& query, const std::function<void(Bytes)>& sink);
  // Calls read_row for as long as there are bytes left.
  void select_rows(const std::string& query,
                   const std::function<void(formats::RowReader&)>& read_row);
  void insert(schema::Table table, Bytes rows);

  const std::string& name() const { return url_.name; }
  std::string table(schema::Table table) const { return qualified(schema::kTables[table].name); }
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  // Returns false if the database or a table is missing, and `may_be_missing`.
  bool post(
      Bytes body, const std::function<void(Bytes)>& sink = [](Bytes) {},
      bool may_be_missing = false);
  std::string qualified(std::string_view table) const;

  StoreUrl url_;
  formats::HttpClient http_;
};

// An SQL expression for any text.
std::string sql_text(std::string_view text);
// An array, and a set for IN. They hold one string, which the server parses far faster than
// numbers.
std::string sql_array(std::span<const u64> numbers);
std::string sql_set(std::span<const u64> numbers);

}  // namespace pipex::pipeline
