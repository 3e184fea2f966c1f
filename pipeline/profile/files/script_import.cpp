#include "pipeline/profile/files/imports.h"

#include <fmt/core.h>

#include "formats/elf/demangle.h"
#include "formats/text/lines.h"
#include "formats/text/numbers.h"
#include "formats/text/script_lines.h"
#include "pipeline/profile/common_event.h"

namespace pipex::pipeline {
namespace {

class ScriptImport final : public FileImport {
 public:
  explicit ScriptImport(StackImporter& importer)
      : importer_(importer), charge_(importer.budget(), Owner::caches) {}

  void feed(Bytes piece) override { lines_.feed(formats::as_text(piece)); }

  Result finish(Ending ending) override {
    if (ending == Ending::whole) {
      lines_.finish();
      end_sample();
    }
    for (const Weight& total : profile_.totals) profile_.quality.kept_samples += total.samples;
    return {.damage = damage_};
  }

 private:
  struct ReadFrame {
    ProfileFrame frame;
    FrameId id;
    std::optional<u32> function_offset;
  };
  struct ReadSample {
    Label label;
    u64 period = 1;
    bool has_callchain = false;  // If not, its own line may have given a frame.
  };

  void add_line(std::string_view line) {
    if (line.empty()) return end_sample();
    // Most lines are frames that earlier samples had.
    if (const auto known = sample_ ? known_lines_.find(line) : std::nullopt)
      return add_caller(known_frames_[*known]);
    const bool is_in_callchain = sample_ && sample_->has_callchain;
    const auto sample = formats::ScriptSampleLine::parse(line);
    if (sample && !line.starts_with("# ") && (sample->has_time || !is_in_callchain))
      return start_sample(*sample);
    if (line.starts_with('#') || line.starts_with('|') || line.starts_with("PERF_RECORD_")) return;
    if (const auto frame = sample_ ? formats::ScriptFrameLine::parse(line) : std::nullopt) {
      if (lines_.is_at_unfinished_line() && has_paths_ && !frame->has_path)
        return note_damage(line);
      known_lines_.intern(line);
      return add_caller(known_frames_.emplace_back(converted(*frame)));
    }
    const auto source = frames_.empty() ? std::nullopt : formats::ScriptSourceLine::parse(line);
    if (!source) return note_damage(line);
    ReadFrame& last = frames_.back();
    last.frame.is_inlined |= source->is_inlined;
    if (importer_.options().details.has(Detail::lines))
      last.frame.file = profile_.texts.intern(source->file);
    last.frame.line = source->line;
    last.id = importer_.frame(last.frame, last.function_offset);
  }

  void note_damage(std::string_view line) {
    constexpr std::size_t kQuoted = 60;
    if (lines_.is_at_unfinished_line() && sample_ && sample_->has_callchain)
      sample_.reset();  // Its stack is cut.
    if (!damage_)
      damage_ = formats::DecodeError::at_line(
          lines_.line_number(), fmt::format("\"{}\" is {}", line.substr(0, kQuoted),
                                            lines_.is_at_unfinished_line()
                                                ? "cut short"
                                                : "not a sample or frame line from perf script"));
  }

  void start_sample(const formats::ScriptSampleLine& line) {
    end_sample();
    if (line.event.empty() && line.rest.starts_with("PERF_RECORD_")) {
      if (line.rest.starts_with("PERF_RECORD_LOST lost "))
        profile_.quality.lost_samples +=
            formats::parse_number<u64>(line.rest.substr(line.rest.rfind(' ') + 1)).value_or(0);
      return;
    }
    const Selection& selection = importer_.options().selection;
    if (!line.pid && (!selection.pids.empty() || importer_.options().details.has(Detail::process)))
      throw formats::UnusableFile("it has no process IDs; print them with `perf script -F +pid`");
    if (!line.tid && !selection.tids.empty())
      throw formats::UnusableFile("it has no thread IDs; print them with `perf script -F +tid`");
    const auto frame = formats::ScriptFrameLine::parse(line.frame);
    if (lines_.is_at_unfinished_line() && (!frame || (has_paths_ && !frame->has_path)) &&
        has_frames_)
      return note_damage(line.comm);
    sample_ = {.label = {.event = event_of(line),
                         .pid = line.pid.value_or(0),
                         .tid = line.tid.value_or(0)},
               .period = line.period.value_or(1)};
    comm_ = line.comm;
    if (frame) frames_.push_back(converted(*frame));
  }

  u32 event_of(const formats::ScriptSampleLine& line) {
    const std::string_view name = line.event.empty() ? "samples" : line.event;
    const u32 event = event_names_.intern(name) - 1;
    if (event < profile_.events.size()) return event;
    if (event == formats::limits::kEvents)
      throw formats::UnusableFile("it has more events than the limit of 16384");
    importer_.check_tables(2 * event_names_.memory_use());
    const bool is_clock = name.starts_with("cpu-clock") || name.starts_with("task-clock");
    // The text does not say in which order the events were asked for.
    const bool shows_cpu_time = is_clock || counted_event_name({std::string(name)}) == "cycles";
    profile_.events.push_back({.name = std::string(name),
                               .counts_nanoseconds = is_clock && line.period,
                               .is_default = shows_cpu_time,
                               .leader = event});
    return event;
  }

  ReadFrame converted(const formats::ScriptFrameLine& line) {
    has_frames_ = true;
    has_paths_ |= line.has_path;
    const auto [module, mode] = importer_.module_at(line.path);
    const bool is_mangled = importer_.options().demangle && line.function.starts_with('_');
    const ProfileFrame frame{
        .offset = line.address,
        .module = module,
        .function = is_mangled
                        ? profile_.texts.intern(formats::demangle(std::string(line.function)))
                        : profile_.texts.intern(line.function),
        .mode = StackImporter::mode_at(line.address, mode),
        .is_inlined = line.is_inlined};
    return {frame, importer_.frame(frame, line.function_offset), line.function_offset};
  }

  void add_caller(const ReadFrame& frame) {
    if (!std::exchange(sample_->has_callchain, true)) frames_.clear();
    if (frames_.size() == formats::limits::kFrames)
      throw formats::UnusableFile(fmt::format(
          "the stack at line {} is over the limit of 65536 frames", lines_.line_number()));
    frames_.push_back(frame);
  }

  void end_sample() {
    if (!sample_) return;
    const ProfileFrame* caller = nullptr;
    std::ranges::reverse(frames_);
    for (auto& [frame, id, function_offset] : frames_) {
      if (frame.is_inlined) {
        // perf prints no module for an inlined frame, and at times marks the outer function too.
        frame.is_inlined = caller != nullptr && caller->offset == frame.offset;
        if (frame.is_inlined) frame.module = caller->module;
        id = importer_.frame(frame, function_offset);
      }
      importer_.push(id);
      caller = &frame;
    }
    frames_.clear();
    const bool is_renumbered =
        importer_.end_stack(comm_, sample_->label, std::array{Weight{1, sample_->period}});
    sample_.reset();
    charge_.set(known_lines_.memory_use() + vector_bytes(known_frames_));
    if (!is_renumbered && charge_.bytes() < importer_.budget().quota(quotas::kImportedTables) / 2)
      return;
    known_lines_ = {};
    known_frames_.resize(1);
  }

  StackImporter& importer_;
  Profile& profile_ = importer_.profile();
  formats::LineSplitter lines_{[this](std::string_view line) { add_line(line); }};
  StringPool event_names_, known_lines_;
  std::vector<ReadFrame> known_frames_{1};  // By ID in `known_lines_`.
  std::optional<ReadSample> sample_;
  std::string comm_;
  std::vector<ReadFrame> frames_;  // Leaf first.
  bool has_frames_ = false, has_paths_ = false;
  std::optional<formats::DecodeError> damage_;
  Charge charge_;
};

}  // namespace

std::unique_ptr<FileImport> start_script_import(StackImporter& importer) {
  return std::make_unique<ScriptImport>(importer);
}

}  // namespace pipex::pipeline
