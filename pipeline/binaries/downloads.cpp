#include "pipeline/binaries/downloads.h"

#include <fmt/core.h>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "formats/text/escape.h"
#include "formats/text/lines.h"
#include "pipeline/core/backwards.h"
#include "pipeline/io/files.h"

namespace pipex::pipeline {

namespace {
// Without any name and password.
std::string server_names() {
  const std::string urls = environment_value("DEBUGINFOD_URLS");
  std::string names;
  for (const std::string_view url : formats::split(urls, " "))
    names += fmt::format("{}{}", names.empty() ? "" : " ", url.substr(url.rfind('@') + 1));
  return names;
}
}  // namespace

bool Downloads::start(Kind kind, const formats::BuildId& id, const std::string& source) {
  const auto [place, is_new] = requests_.try_emplace({kind, id, source});
  Request& request = place->second;
  if (is_new)
    request.done =
        worker_.post([this, kind, id, source, &request] { fetch(kind, id, source, request); });
  return request.done.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
}

void Downloads::fetch(Kind kind, const formats::BuildId& id, const std::string& source,
                      Request& request) {
  using Clock = std::chrono::steady_clock;
  constexpr int kMostErrorsInARow = 3;
  if (has_given_up_ || is_closing_) {
    request.fetched.error = kNotAsked;
    return;
  }
  auto moved_at = Clock::now();
  bytes_done_ = bytes_in_all_ = 0;
  bool was_asked = false;
  request.fetched = client_.fetch(
      kind, id,
      [&](u64 done, u64 size) {
        was_asked = true;
        if (done != bytes_done_) moved_at = Clock::now();
        bytes_done_ = done;
        bytes_in_all_ = size;
        return !is_closing_ && Clock::now() - moved_at < timeout_;
      },
      source);
  int& error = request.fetched.error;
  if (error == ECANCELED) error = ETIME;
  if (error == ENOENT && !was_asked) error = kStoppedByCache;
  errors_in_a_row_ =
      error == 0 || error == ENOENT || error == kStoppedByCache ? 0 : errors_in_a_row_ + 1;
  if (error == ETIME || errors_in_a_row_ >= kMostErrorsInARow) has_given_up_ = true;
}

std::string Downloads::wait_for(Kind kind, const formats::BuildId& id, const std::string& name) {
  const std::string source = kind == Kind::source ? name : "";
  start(kind, id, source);
  Request& request = requests_.at({kind, id, source});
  bool has_shown = false;
  while (request.done.wait_for(std::chrono::milliseconds(250)) != std::future_status::ready) {
    if (!shows_progress_) continue;
    has_shown = true;
    const std::string state =
        bytes_done_ == 0 ? "waiting for the server"
                         : fmt::format("{} of {} MiB", bytes_done_ / kMiB, bytes_in_all_ / kMiB);
    std::fputs(fmt::format("\x1b[Kdebuginfod: {}: {}\r",
                           formats::first_characters(formats::printable(name), 40), state)
                   .c_str(),
               stderr);
  }
  if (has_shown) std::fputs("\x1b[K", stderr);
  if (request.fetched.error != 0) failures_[request.fetched.error].insert(name);
  return request.fetched.path;
}

void Downloads::warn_of_failures(Messages& messages) const {
  std::string text;
  for (const auto& [error, files] : backwards(failures_)) {
    const std::string cause =
        error == ETIME ? fmt::format("no answer in {} s; see DEBUGINFOD_TIMEOUT", timeout_.count())
        : error == ENOENT          ? "not found, or refused"
        : error == kStoppedByCache ? "cached as not found, or the cache cannot be created"
        : error == kWrongFile      ? "the server sent the wrong file"
        : error == kNotAsked       ? "not requested after earlier failures"
                                   : std::generic_category().message(error);
    text +=
        fmt::format("{}{}{} ({})", text.empty() ? "" : "; ", *files.begin(),
                    files.size() > 1 ? fmt::format(" and {} more", files.size() - 1) : "", cause);
  }
  if (!text.empty())
    messages.warn(fmt::format("debuginfod could not fetch {}, from {}", text, server_names()));
}

}  // namespace pipex::pipeline
