#include "pipeline/store/store_connection.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>
#include <unistd.h>
#include <boost/algorithm/hex.hpp>

#include "formats/errors.h"
#include "formats/text/lines.h"

namespace pipex::pipeline {
namespace {

// A user's profile may allow partial results, or inserts that return before they are done. With
// wait_end_of_query, an error cannot come after the status 200.
constexpr std::string_view kQuerySettings =
    "?wait_end_of_query=1&skip_unavailable_shards=0&insert_distributed_sync=1"
    "&read_overflow_mode=throw&group_by_overflow_mode=throw&sort_overflow_mode=throw"
    "&result_overflow_mode=throw&timeout_overflow_mode=throw&set_overflow_mode=throw";

std::string store_password() {
  const std::string path = environment_value("CLICKHOUSE_PASSWORD_FILE");
  if (path.empty()) return environment_value("CLICKHOUSE_PASSWORD");
  if (::access(path.c_str(), R_OK) != 0)
    formats::throw_errno("cannot read the file that CLICKHOUSE_PASSWORD_FILE names");
  const std::string text = read_small_file(path);
  const auto lines = formats::split(text, "\r\n");
  return lines.empty() ? "" : std::string(lines[0]);
}

std::string store_user(const StoreUrl& url) {
  const std::string user = url.user.empty() ? environment_value("CLICKHOUSE_USER") : url.user;
  return user.empty() ? "default" : user;
}

}  // namespace

std::string sql_text(std::string_view text) {
  return "unhex('" + boost::algorithm::hex(std::string(text)) + "')";
}

std::string sql_array(std::span<const u64> numbers) {
  return fmt::format("CAST('[{}]' AS Array(UInt64))", fmt::join(numbers, ","));
}

std::string sql_set(std::span<const u64> numbers) {
  return fmt::format("(SELECT arrayJoin({}))", sql_array(numbers));
}

StoreConnection::StoreConnection(StoreUrl url, int silent_seconds, std::function<bool()> go_on)
    : url_(std::move(url)),
      http_({store_user(url_), store_password(), environment_value("SSL_CERT_FILE"), silent_seconds,
             std::move(go_on)}) {}

void StoreConnection::fail(std::string_view problem) const {
  throw std::runtime_error(fmt::format("{}: {}", name(), problem));
}

std::string StoreConnection::qualified(std::string_view table) const {
  return fmt::format("`{}`.{}", url_.database, table);
}

bool StoreConnection::post(Bytes body, const std::function<void(Bytes)>& sink,
                           bool may_be_missing) {
  constexpr int kUnknownTable = 60, kUnknownDatabase = 81, kUnauthorized = 401, kForbidden = 403;
  constexpr std::array kLoginErrors{192, 193, 194, 195, 516};
  constexpr std::size_t kLongestMessage = 400;
  formats::HttpClient::Reply reply;
  try {
    // The server takes as much memory as this size says, and an insert's data does not count.
    const std::size_t query_size = formats::as_text(body).starts_with("INSERT") ? 0 : body.size();
    reply = http_.post(
        fmt::format("{}{}&max_query_size={}", url_.server, kQuerySettings, query_size + 64 * kKiB),
        body, sink);
  } catch (const formats::HttpClient::Failure& failure) {
    fail(failure.what());
  }
  if (reply.status == 200) return true;
  int code = 0;
  std::string message = reply.error_text;
  RE2::PartialMatch(reply.error_text,
                    R"((?s)^Code: (\d+)[.,] (?:e\.displayText\(\) = )?(?:DB::\w+: )?(.*))", &code,
                    &message);
  if (may_be_missing && (code == kUnknownTable || code == kUnknownDatabase)) return false;
  if (contains(kLoginErrors, code) || reply.status == kUnauthorized ||
      (reply.status == kForbidden && code == 0))
    throw Refusal(
        fmt::format("{}: the server refuses the user '{}'; set CLICKHOUSE_USER, and "
                    "CLICKHOUSE_PASSWORD or CLICKHOUSE_PASSWORD_FILE",
                    name(), store_user(url_)));
  RE2::GlobalReplace(&message, R"(\s+)", " ");
  message.resize(std::min({message.size(), message.find(", e.what() = "), kLongestMessage}));
  fail(fmt::format("the server answered {}: {}", reply.status, formats::trimmed(message)));
}

bool StoreConnection::has_tables() {
  std::string reply;
  const std::string query =
      fmt::format("SELECT max(version) FROM {} FORMAT TabSeparated", qualified("schema_version"));
  if (!post(
          formats::as_bytes(query),
          [&reply](Bytes piece) {
            reply += formats::as_text(
                piece.first(std::min<std::size_t>(piece.size(), reply.size() < 64 ? 64 : 0)));
          },
          true))
    return false;
  u32 version = 0;
  if (!RE2::FullMatch(reply, R"((\d+)\n)", &version)) fail("the reply is not that of ClickHouse");
  if (version > schema::kVersion)
    throw Refusal(
        fmt::format("{} has schema version {}, and this pipex knows only version {}; upgrade pipex",
                    name(), version, schema::kVersion));
  return version != 0;
}

// The version comes last, so that another run completes what this one may leave unfinished.
void StoreConnection::create_tables() {
  std::vector<std::string> queries{
      fmt::format("CREATE DATABASE IF NOT EXISTS `{}`", url_.database)};
  const auto create = [&](const schema::Definition& table) {
    queries.push_back(fmt::format("CREATE TABLE IF NOT EXISTS {} ({}) ENGINE = {}",
                                  qualified(table.name), table.columns, table.engine));
  };
  std::ranges::for_each(schema::kTables, create);
  create({"schema_version", "version UInt32", "ReplacingMergeTree ORDER BY version"});
  queries.push_back(
      fmt::format("INSERT INTO {} VALUES ({})", qualified("schema_version"), schema::kVersion));
  for (const std::string& query : queries) post(formats::as_bytes(query));
}

void StoreConnection::select(const std::string& query, const std::function<void(Bytes)>& sink) {
  post(formats::as_bytes(query + " FORMAT RowBinary"), sink);
}

void StoreConnection::select_rows(const std::string& query,
                                  const std::function<void(formats::RowReader&)>& read_row) {
  Buffer reply;
  select(query, [&reply](Bytes piece) { reply.insert(reply.end(), piece.begin(), piece.end()); });
  try {
    for (formats::RowReader rows(reply); !rows.is_at_end();) read_row(rows);
  } catch (const formats::DecodeError&) {
    fail("the server's reply is incomplete");
  }
}

void StoreConnection::insert(schema::Table into, Bytes rows) {
  post(formats::as_bytes(
      fmt::format("INSERT INTO {} FORMAT RowBinary\n{}", table(into), formats::as_text(rows))));
}

}  // namespace pipex::pipeline
