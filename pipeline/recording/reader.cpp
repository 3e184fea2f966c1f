#include "pipeline/recording/reader.h"

#include <fmt/core.h>

#include <filesystem>

#include "formats/text/numbers.h"
#include "pipeline/io/pipe_source.h"
#include "pipeline/io/progress_bar.h"
#include "pipeline/io/temporary_file.h"
#include "pipeline/io/work_ahead.h"
#include "pipeline/recording/directory_merger.h"

namespace pipex::pipeline {
namespace {
using formats::Preamble;

// The files data.0, data.1, ... of a directory, by number.
std::map<u32, std::string> thread_files(const std::string& directory) {
  std::map<u32, std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with("data.")) continue;
    if (const auto number = formats::parse_number<u32>(std::string_view(name).substr(5)))
      files[*number] = name;
  }
  return files;
}

constexpr std::size_t kCompressedRecordsAhead = 4;

// Sits before the first stage, to keep to the budget between batches and rounds.
class Reader final : public Stage {
 public:
  Reader(const Input& input, const Services& services, Recording& recording, Stage& head,
         const ReadOptions& options)
      : input_(input),
        services_(services),
        recording_(recording),
        head_(head),
        options_(options),
        pool_(services.budget),
        parts_{recording,
               services.budget,
               services.messages,
               pool_,
               *this,
               {.workers = &services.workers,
                .records = options.header_only ? 0 : kCompressedRecordsAhead,
                .inflated_bytes = services.budget.quota(quotas::kReadAhead)}} {}

  void read() {
    auto& origin = recording_.origin;
    origin.name = input_.name;
    if (!input_.is_regular_file()) return read_live();
    origin.modified_at_ns = input_.state.modified_at_ns;
    origin.born_at_ns = input_.state.born_at_ns;
    origin.owner = input_.state.owner;
    const u64 size = input_.state.size;
    const u64 base = std::min(
        size, static_cast<u64>(std::max<off_t>(0, ::lseek(input_.file.get(), 0, SEEK_CUR))));
    read_regular_file(input_.file.get(), base, size - base);
  }

  void on_batch(const Batch& batch) override {
    if (recording_.origin.first_time == 0) note_first_time(batch);
    head_.on_batch(batch);
    services_.budget.enforce_limit();
  }
  void before_change(Change change) override { head_.before_change(change); }

  void on_round() override {
    head_.on_round();
    services_.budget.enforce_limit();
  }

 private:
  void note_first_time(const Batch& batch) {
    const auto timed =
        std::ranges::find_if(batch.events, [](const Event& event) { return event.time != 0; });
    if (timed == batch.events.end()) return;
    head_.before_change({Change::Kind::header});
    recording_.origin.first_time = timed->time;
  }

  Preamble decode_preamble(Bytes start) const {
    try {
      return Preamble::decode(start);
    } catch (const formats::UnusableFile& error) {
      throw std::runtime_error(fmt::format("{} {}", input_.name, error.what()));
    }
  }

  void read_live() {
    PipeSource source(input_.file.get(), input_.name, services_.budget, input_.peeked.size());
    const auto listen = [this](std::function<void()> stop) {
      if (options_.interrupts != nullptr) options_.interrupts->set_live_input(std::move(stop));
    };
    listen([&source] { source.stop(); });
    const std::shared_ptr<void> stop_listening(nullptr, [&listen](void*) { listen({}); });
    RecordSplitter splitter(parts_);
    const auto next = [&] {
      auto piece = source.next(
          [&] {
            splitter.catch_up();
            head_.on_pause();
          },
          [this](u64 nanoseconds) { head_.on_silence(nanoseconds); });
      ++recording_.origin.epoch;
      return piece;
    };

    Buffer start = input_.peeked;
    Piece rest;
    while (start.size() < Preamble::kSize) {
      auto piece = next();
      if (!piece) break;
      const auto part =
          piece->bytes.first(std::min(piece->bytes.size(), Preamble::kSize - start.size()));
      start.insert(start.end(), part.begin(), part.end());
      rest = {piece->chunk, piece->bytes.subspan(part.size())};
    }
    if (was_stopped() && start.size() < Preamble::kSize) return;
    const auto preamble = decode_preamble(start);
    if (!preamble.is_pipe_format()) return spool(start, std::move(rest), next);

    recording_.origin.is_live = true;
    recording_.origin.is_foreign = preamble.foreign;
    for (std::optional piece = std::move(rest); piece; piece = next()) {
      splitter.feed(*piece);
      if (has_read_enough()) return;
    }
    splitter.catch_up();
    if (!was_stopped()) splitter.finish();
  }

  // The file format keeps its features at its end, and they are needed first.
  void spool(Bytes start, Piece rest, const std::function<std::optional<Piece>()>& next) {
    TemporaryFile copy;
    copy.append(start);
    for (std::optional piece = std::move(rest); piece; piece = next()) copy.append(piece->bytes);
    read_regular_file(copy.descriptor(), 0, copy.size());
  }

  void read_regular_file(int fd, u64 base, u64 size) {
    Buffer start(Preamble::kSize);
    start.resize(read_at(fd, base, start));
    const auto preamble = decode_preamble(start);
    recording_.origin.is_foreign = preamble.foreign;
    if (preamble.is_pipe_format())
      return read_range({fd, base, {Preamble::kSize, size - Preamble::kSize}});

    FileHeaderReader header(fd, base, size, parts_);
    if (options_.header_only) return header.throw_if_damaged();
    std::map<u32, std::string> files;
    if (!input_.directory.empty()) {
      files = thread_files(input_.directory);
      recording_.origin.kallsyms_copy = input_.directory + "/kcore_dir/kallsyms";
    } else if (recording_.features().contains(formats::feature::kDirectory)) {
      services_.messages.warn(
          input_.name +
          " is one file of a directory recording; name the directory to read all of it");
    }
    header.send_build_ids();
    if (files.empty()) {
      read_range(header.data());
    } else {
      read_directory(header.data(), files);
    }
    header.throw_if_damaged();
  }

  void read_range(const FileRange& range) {
    ProgressBar progress(options_.shows_progress, range.section.size);
    FileSource source(range, pool_);
    WorkAhead<Piece> pieces(&services_.workers,
                            services_.budget.quota(quotas::kReadAhead) / pool_.chunk_size(),
                            [&source] { return source.next(); });
    RecordSplitter splitter(parts_);
    const auto next = [&] {
      try {
        return pieces.take();
      } catch (const formats::DecodeError&) {
        splitter.catch_up();
        throw;
      }
    };
    while (const auto piece = next()) {
      splitter.feed(*piece);
      progress.advance(piece->bytes.size());
      if (has_read_enough()) return;
    }
    splitter.finish();
  }

  void read_directory(const FileRange& first, const std::map<u32, std::string>& files) {
    recording_.origin.is_sorted = true;
    // The order of equal times depends on how many records wait, so the budget must not decide it.
    RecordSplitter::Parts for_each_file = parts_;
    for_each_file.lookahead.records = 1;
    for_each_file.lookahead.inflated_bytes /= files.size();
    std::vector<DirectoryFile> opened;
    opened.push_back({"data", first});
    u64 total = first.section.size;
    for (const auto& [number, name] : files) {
      const std::string path = fmt::format("{}/{}", input_.directory, name);
      UniqueFd file = open_regular_file(path);
      if (!file) formats::throw_errno("cannot open " + path);
      const FileRange range{file.get(), 0, {0, std::filesystem::file_size(path)}};
      total += range.section.size;
      if (range.section.size > 0) opened.push_back({name, range, std::move(file)});
    }
    ProgressBar progress(options_.shows_progress, total);
    merge_files(std::move(opened), for_each_file,
                [&progress](u64 bytes) { progress.advance(bytes); });
  }

  bool was_stopped() const {
    return options_.interrupts != nullptr && options_.interrupts->has_stopped_input();
  }
  bool has_read_enough() const {
    const auto& tally = recording_.tally;
    return options_.header_only &&
           tally.of(RecordType::sample) + tally.of(RecordType::finished_init) > 0;
  }

  const Input& input_;
  Services services_;
  Recording& recording_;
  Stage& head_;
  const ReadOptions& options_;
  ChunkPool pool_;
  RecordSplitter::Parts parts_;
};
}  // namespace

void read_recording(const Input& input, const Services& services, Recording& recording, Stage& head,
                    const ReadOptions& options) {
  const auto end = [&] {
    head.before_change({Change::Kind::header});
    recording.origin.has_ended = true;
    ++recording.origin.epoch;
    head.on_end();
  };
  try {
    Reader(input, services, recording, head, options).read();
  } catch (const formats::DecodeError& error) {
    recording.origin.is_damaged = true;
    if (!recording.events().empty()) end();
    throw formats::DecodeError(input.name, error);
  }
  end();
}
}  // namespace pipex::pipeline
