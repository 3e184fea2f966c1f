#include "pipeline/store/store_url.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "formats/text/lines.h"

namespace pipex::pipeline {
namespace {

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned byte = 0;
    const bool is_escape = text[at] == '%' && RE2::FullMatch(std::string(text.substr(at + 1, 2)),
                                                             "([0-9a-fA-F]{2})", RE2::Hex(&byte));
    decoded += is_escape ? static_cast<char>(byte) : text[at];
    at += is_escape ? 2 : 0;
  }
  return decoded;
}

[[noreturn]] void refuse_password() {
  throw std::runtime_error(
      "a password in the URL would show in the list of processes; put it in CLICKHOUSE_PASSWORD, "
      "or name a file in CLICKHOUSE_PASSWORD_FILE");
}

}  // namespace

StoreUrl::StoreUrl(const std::string& text) {
  const RE2 pattern(
      R"((?s)clickhouse(s?)://(?:([^/?@:]+)@)?([\w.-]+|\[[0-9a-fA-F:.]+\])(?::(\d{1,5}))?/([\w-]+)/?(?:\?(.*))?)",
      RE2::Latin1);
  std::string secure;
  std::string host;
  std::string port;
  std::string pairs;
  if (!RE2::FullMatch(text, pattern, &secure, &user, &host, &port, &database, &pairs)) {
    if (RE2::PartialMatch(text, "://[^/?]*:.*@")) refuse_password();
    throw std::runtime_error(
        "a ClickHouse URL is clickhouse://[USER@]HOST[:PORT]/DATABASE[?KEY=VALUE&...], with only "
        "letters, digits, _ and - in the database's name");
  }
  name = text.substr(0, text.find('?'));
  user = percent_decoded(user);
  if (port.empty()) port = secure.empty() ? "8123" : "8443";
  server = fmt::format("http{}://{}:{}/", secure, host, port);
  for (const std::string_view pair : formats::split(pairs, "&")) {
    const std::size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string_view::npos)
      throw std::runtime_error(
          fmt::format("the query of {} has a part that is not KEY=VALUE", name));
    query.push_back(
        {percent_decoded(pair.substr(0, equals)), percent_decoded(pair.substr(equals + 1))});
    if (query.back().key == "password") refuse_password();
  }
  name = text;
}

}  // namespace pipex::pipeline
