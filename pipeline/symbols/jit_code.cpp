#include "pipeline/symbols/jit_code.h"

#include <fmt/core.h>

#include <elf.h>
#include <filesystem>

#include "formats/text/symbol_lists.h"

namespace pipex::pipeline {
using formats::JitdumpRecord;

namespace {
// V8 names a function "KIND:NAME SCRIPT:LINE:COLUMN".
std::string script_in(std::string_view name) {
  for (int part = 0; part < 2; ++part) name = name.substr(0, name.rfind(':'));
  const std::size_t blank = name.find(' ');
  return std::string(blank == std::string_view::npos ? "" : name.substr(blank + 1));
}
}  // namespace

JitCode::JitCode(const Parts& parts, std::shared_ptr<JitProcess> writer)
    : parts_(parts),
      files_(parts_.options, parts_.recording, parts_.host),
      writer_(std::move(writer)),
      serial_(parts_.dsos.new_serial()),
      map_lines_([this](std::string_view text) {
        if (const auto line = formats::PerfMapLine::parse(text)) add_map_line(*line);
      }),
      map_({parts_.budget, parts_.scratch}),
      dump_({parts_.budget, parts_.scratch}),
      charge_(parts_.budget, Owner::dsos, sizeof(JitCode)),
      evictor_(parts_.budget, [this](u64) { spill(); }) {
  files_.note_user(*writer_);
}

void JitCode::spill() {
  map_.functions.spill();
  dump_.functions.spill();
  dump_window_ = Buffer();
  dump_window_offset_ = 0;
  charge_.set(sizeof(JitCode));
}

void JitCode::add_map_line(const formats::PerfMapLine& line) {
  const auto has_other_function = [&](u64 address) {
    const auto number = map_.functions.number_at(address);
    return number && map_.functions[*number].name != line.name;
  };
  is_reused_.push_back(line.start < map_end_ && (has_other_function(line.start) ||
                                                 has_other_function(line.start + line.size - 1)));
  map_end_ = std::max(map_end_, line.start + line.size);
  map_.functions.add({std::string(line.name), line.start, {}}, line.size);
}

void JitCode::read_map() {
  if (map_path_.empty()) {
    const JitFiles::Found found = files_.perf_map_of(*writer_);
    map_path_ = found.path;
    if (!found.problem.empty()) problem_ = found.problem;
  }
  const UniqueFd file = open_regular_file(map_path_);
  if (!file || ::lseek(file.get(), static_cast<off_t>(map_.offset), SEEK_SET) < 0) return;
  try {
    const auto read_rest = [&] {
      for_each_piece(file.get(), [this](std::string_view piece) {
        map_.offset += piece.size();
        map_lines_.feed(piece);
      });
    };
    read_rest();
    // While the process runs, a last line with no line break may be cut short.
    if (map_lines_.has_unfinished_line() && files_.has_finished(*writer_)) {
      read_rest();
      map_lines_.finish();
    }
    if (map_.functions.empty() && map_lines_.line_number() > 0)
      parts_.messages.warn_of_many("empty perf map",
                                   map_path_ + " has no line of the form \"START SIZE NAME\"");
  } catch (const formats::UnusableFile& error) {
    map_.is_broken = true;
    parts_.messages.warn_of_many("bad perf map", fmt::format("{}: {}", map_path_, error.what()));
  }
}

// Up to `size` bytes at the current offset; fewer only at the end of the file.
Bytes JitCode::dump_bytes(const std::string& path, std::size_t size) {
  if (dump_.offset + size > dump_window_offset_ + dump_window_.size()) {
    const JitFiles::Found found = files_.jitdump_of(*writer_, path);
    const UniqueFd file = open_regular_file(found.path);
    if (!found.problem.empty()) problem_ = found.problem;
    if (!file && found.problem.empty() && dump_.offset == 0)
      parts_.messages.warn_of_many(
          "absent jitdump",
          fmt::format("{} cannot be read, so only a perf map can name the code in it", path));
    dump_window_.resize(std::max<std::size_t>(size, 64 * kKiB));
    dump_window_.resize(file ? read_at(file.get(), dump_.offset, dump_window_) : 0);
    dump_window_offset_ = dump_.offset;
    charge_.set(sizeof(JitCode) + dump_window_.capacity());
  }
  const Bytes rest = Bytes(dump_window_).subspan(dump_.offset - dump_window_offset_);
  return rest.first(std::min(size, rest.size()));
}

u64 JitCode::sample_time_of(u64 dump_time) const {
  const auto& recording = parts_.recording;
  const auto& attr = recording.events()[0].attr;
  if (dump_header_ && dump_header_->has_counter_times) {
    if (recording.time_conversion) return recording.time_conversion->to_time(dump_time);
  } else if (attr.has(formats::Attr::Flag::use_clock) &&
             attr.get(formats::Attr::kClock) == CLOCK_MONOTONIC) {
    return dump_time;
  }
  parts_.messages.warn(
      "a jitdump and the recording use different clocks, so a reused address is named after the "
      "last function there; record with -k mono");
  return 0;
}

std::optional<JitdumpRecord> JitCode::read_dump_record(const std::string& path) {
  if (!dump_header_) {
    const Bytes start = dump_bytes(path, formats::JitdumpHeader::kSize);
    if (start.size() < formats::JitdumpHeader::kSize) return std::nullopt;
    dump_header_ = formats::JitdumpHeader::decode(start);
    dump_.offset = dump_header_->size;
  }
  const Bytes start = dump_bytes(path, JitdumpRecord::kHeaderSize);
  if (start.size() < JitdumpRecord::kHeaderSize) return std::nullopt;
  auto record = JitdumpRecord::decode_header(start, dump_header_->foreign, dump_.offset);
  const std::size_t wanted =
      std::min<u64>(record.size, record.kind == JitdumpRecord::Kind::load ? 32 * kKiB : kMiB);
  const Bytes bytes = dump_bytes(path, wanted);
  if (bytes.size() < wanted) return std::nullopt;
  record.decode_body(bytes, dump_header_->foreign, dump_.offset);
  dump_.offset += record.size;
  record.time = sample_time_of(record.time);
  return record;
}

void JitCode::apply(JitdumpRecord record) {
  if (record.kind == JitdumpRecord::Kind::lines) {
    next_lines_ = std::move(record.lines);
    for (auto& line : next_lines_)
      line.address -= std::min(line.address, record.address + dump_header_->line_bias);
  } else if (record.kind == JitdumpRecord::Kind::unwinding) {
    next_eh_frame_ = std::move(record.eh_frame);
  } else if (record.kind == JitdumpRecord::Kind::load) {
    if (!parts_.options.lines) next_lines_.clear();
    for (auto& line : next_lines_) {
      if (line.file.empty()) line.file = script_in(record.name);
    }
    dump_.functions.add({std::move(record.name), record.address, std::exchange(next_lines_, {}), 0,
                         std::exchange(next_eh_frame_, {})},
                        record.code_size);
  } else if (const auto old = dump_.functions.number_at(record.old_address);
             old && record.kind == JitdumpRecord::Kind::move) {
    JitFunction moved = dump_.functions[*old];
    moved.start = record.address;
    dump_.functions.erase(record.old_address, record.code_size);
    dump_.functions.add(moved, record.code_size);
  }
}

void JitCode::replay_dump(const std::string& path, u64 time) {
  try {
    while (next_record_ || (next_record_ = read_dump_record(path))) {
      if (next_record_->time > time) return;
      JitdumpRecord record = std::move(*next_record_);
      next_record_.reset();
      apply(std::move(record));
    }
  } catch (const formats::DecodeError& error) {
    dump_.is_broken = true;
    parts_.messages.warn_of_many("bad jitdump", fmt::format("{}: {}", path, error.what()));
  }
}

std::optional<u64> JitCode::number_at(u64 address, u64 time, const std::string& dump_path,
                                      u64 epoch) {
  try {
    if (!dump_path.empty() && !dump_.is_broken && dump_.exhausted_in != epoch) {
      replay_dump(dump_path, time);
      if (!next_record_) dump_.exhausted_in = epoch;
    }
    if (const auto number = dump_.functions.number_at(address)) return u64{*number} * 2 + 1;
    return number_in_map(address, epoch);
  } catch (const NoRoomOnDisk& error) {
    u64 bytes = 0;
    for (const std::string& path : {map_path_, under_root(parts_.options.symfs, dump_path)}) {
      std::error_code absent;
      if (const u64 size = std::filesystem::file_size(path, absent); !absent) bytes += size;
    }
    // A short line takes several times its size.
    error.refuse(fmt::format("the JIT symbols of process {}", writer_->pid), 6 * bytes,
                 parts_.budget);
  }
}

std::optional<formats::FrameRule> JitCode::rule_in(u64 number, u64 address,
                                                   const formats::Abi& abi) {
  const JitFunction& code = function(number);
  // Before 3.13, each of Python's trampolines moves the stack pointer by a word and back, in the 5
  // bytes after its call, and keeps no frame pointer.
  if (number % 2 == 0 && abi.machine == EM_X86_64 && code.name.starts_with("py::") &&
      map_.functions.number_at(address + 5) == number / 2)
    return formats::FrameRule{.base_register = abi.stack_pointer,
                              .base_offset = 16,
                              .frame_address = {},
                              .saved = {{abi.register_count, -8, {}}},
                              .return_register = abi.register_count};
  if (code.eh_frame.empty()) return std::nullopt;
  // The dump names a machine too, but Python 3.13.0 leaves that field unset.
  const formats::SectionImage::Kind kind{abi.machine, abi.word_size == 8, dump_header_->foreign};
  return formats::CallFrames(kind, formats::CallFrames::Section::eh_frame,
                             code.start + formats::align_up(code.code_size, 8),
                             formats::as_bytes(code.eh_frame))
      .rule_at(address, abi.register_count);
}

std::optional<u64> JitCode::number_in_map(u64 address, u64 epoch) {
  if (!map_.is_broken && map_.exhausted_in != epoch) {
    map_.exhausted_in = epoch;
    read_map();
  }
  const auto number = map_.functions.number_at(address);
  return number ? std::optional(u64{*number} * 2) : std::nullopt;
}

void JitCode::warn_if_address_is_reused(u64 number) const {
  if (number % 2 == 0 && is_reused_[number / 2])
    parts_.messages.warn(
        "a perf map gives sampled addresses to several functions and has no times, so earlier code "
        "gets the last function's name; record with `pipex record`, or with -k mono and a jitdump");
}
}  // namespace pipex::pipeline
