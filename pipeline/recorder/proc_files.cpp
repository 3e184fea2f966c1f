#include "pipeline/recorder/proc_files.h"

#include <fmt/core.h>

#include "formats/text/lines.h"
#include "formats/text/numbers.h"
#include "pipeline/io/file_state.h"
#include "pipeline/io/files.h"
#include "pipeline/recorder/record_request.h"

namespace pipex::pipeline {
namespace {
std::set<i32> numbered_entries(const std::string& directory) {
  std::set<i32> numbers;
  for (const std::string& name : names_in(directory)) {
    if (const auto number = formats::parse_number<i32>(name)) numbers.insert(*number);
  }
  return numbers;
}

// The folder has a link for each thread, and two of its own.
std::size_t thread_count_of(i32 pid) {
  const FileState folder = file_state(fmt::format("/proc/{}/task", pid));
  return folder.exists() ? folder.links - 2 : 0;
}

// "7f00-7f10 r-xp 00001000 08:01 1234 /lib/libc.so.6"
formats::MmapRecord parse_map_line(std::string_view line) {
  using formats::MmapRecord;
  const auto pair_of = [](std::string_view word, char separator) {
    const auto at = word.find(separator);
    return std::pair(formats::parse_hex(word.substr(0, at)).value_or(0),
                     formats::parse_hex(word.substr(at + 1)).value_or(0));
  };
  const auto [start, end] = pair_of(formats::take_word(line), '-');
  const std::string_view rights = formats::take_word(line);
  const u64 offset = formats::parse_hex(formats::take_word(line)).value_or(0);
  const auto [major, minor] = pair_of(formats::take_word(line), ':');
  const u64 inode = formats::parse_number<u64>(formats::take_word(line)).value_or(0);
  const auto if_has = [rights](char letter, u32 bit) {
    return rights.find(letter) != std::string_view::npos ? bit : 0;
  };
  return {.start = start,
          .size = end - start,
          .file_offset = offset,
          .identity = {static_cast<u32>(major), static_cast<u32>(minor), inode},
          .build_id = {},
          .protection = if_has('r', MmapRecord::kRead) | if_has('w', MmapRecord::kWrite) |
                        if_has('x', MmapRecord::kExecute),
          .flags = if_has('s', MmapRecord::kShared) | if_has('p', MmapRecord::kPrivate),
          .path = line.empty() || line.starts_with("[anon:") ? "//anon" : line};
}
}  // namespace

std::set<i32> running_processes() { return numbered_entries("/proc"); }

std::set<i32> threads_of(i32 pid) { return numbered_entries(fmt::format("/proc/{}/task", pid)); }

// The kernel ends a listing early if the thread that it has reached exits. So one that shows
// nothing new is believed only if it has as many threads as there were just before it.
std::set<i32> ThreadLister::new_threads() {
  constexpr int kMostTries = 100;
  for (int tries = 0; tries < kMostTries; ++tries) {
    std::set<i32> threads;
    bool is_whole = true;
    for (const i32 pid : pids_) {
      const std::size_t count = thread_count_of(pid);
      std::set<i32> listed = threads_of(pid);
      is_whole = is_whole && listed.size() >= count;
      threads.merge(listed);
    }
    std::erase_if(threads, [this](i32 tid) { return !seen_.insert(tid).second; });
    if (is_whole || !threads.empty()) return threads;
  }
  return {};
}

std::optional<TaskStatus> status_of(i32 tid) {
  const std::string text = read_small_file(fmt::format("/proc/{0}/task/{0}/status", tid));
  TaskStatus status{.name = read_small_file(fmt::format("/proc/{0}/task/{0}/comm", tid))};
  // It may go between the two reads. Even an empty name has its newline.
  if (text.empty() || status.name.empty()) return std::nullopt;
  status.name.pop_back();
  for (std::string_view line : formats::split(text, "\n")) {
    const std::string_view key = formats::take_word(line);
    if (key == "Tgid:") status.pid = formats::parse_number<i32>(line).value_or(0);
    if (key == "PPid:") status.parent_pid = formats::parse_number<i32>(line).value_or(0);
    if (key == "State:") status.is_blocked = line.find_first_of("SDTt") == 0;
  }
  return status;
}

bool for_each_line_of(const std::string& path, const std::function<bool(std::string_view)>& visit) {
  const UniqueFd file = open_regular_file(path);
  bool wants_more = true;
  formats::LineSplitter lines(
      [&](std::string_view line) { wants_more = wants_more && visit(line); });
  std::array<char, 4096> piece{};
  ssize_t size = 0;
  while (wants_more && (size = ::read(file.get(), piece.data(), piece.size())) > 0)
    lines.feed({piece.data(), static_cast<std::size_t>(size)});
  return size >= 0;
}

bool for_each_map(i32 tid, const std::function<void(formats::MmapRecord)>& visit) {
  bool has_maps = false;
  const auto take = [&](std::string_view line) {
    has_maps = true;
    visit(parse_map_line(line));
    return true;
  };
  return for_each_line_of(fmt::format("/proc/{}/maps", tid), take) && has_maps;
}

std::set<i32> online_cpus() {
  return parse_number_list(read_small_file("/sys/devices/system/cpu/online"))
      .value_or(
          parse_number_list(fmt::format("0-{}", ::sysconf(_SC_NPROCESSORS_CONF) - 1)).value());
}

std::optional<u32> core_pmu_of(i32 cpu) {
  const std::string devices = "/sys/bus/event_source/devices/";
  std::optional<u32> type;
  int kinds = 0;
  for (const std::string& name : names_in(devices)) {
    const auto cpus = parse_number_list(read_small_file(devices + name + "/cpus"));
    kinds += cpus ? 1 : 0;
    if (cpus && cpus->contains(cpu))
      type =
          formats::parse_number<u32>(formats::trimmed(read_small_file(devices + name + "/type")));
  }
  return kinds > 1 ? type : std::nullopt;
}

}  // namespace pipex::pipeline
