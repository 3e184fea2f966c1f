#include <algorithm>
#include <numeric>

#include "formats/pprof_writer.h"
#include "formats/text/escape.h"
#include "pipeline/profile/files/pprof_events.h"
#include "pipeline/profile/sample_labels.h"
#include "pipeline/views/export/exporters.h"

namespace pipex::pipeline {
namespace {
using formats::PprofWriter;

// What the parts before have used up.
struct PprofIds {
  u64 locations = 0, functions = 0, mappings = 0;
};

// Reuses the profile's IDs as pprof IDs, offset by those of earlier parts. A text's ID is its
// string index, and a frame's ID is that of the location whose innermost line is that frame.
class PprofPart {
 public:
  // `decimals` are those that the file's periods have.
  PprofPart(const ExportInput& source, PprofWriter& writer, PprofIds& used, u8 decimals)
      : source_(source),
        profile_(source.profile),
        writer_(writer),
        used_(used),
        decimals_(decimals),
        has_location_(profile_.frames.size()),
        modules_(profile_.modules.size()),
        is_segment_used_(profile_.segments.size()) {}

  Weight write() {
    first_text_ = writer_.add_text("");
    for (StringId id = 1; id < profile_.texts.size(); ++id)
      writer_.add_text(formats::printable(profile_.texts[id]));
    const Weight total = write_samples();
    write_mappings();
    used_.locations += has_location_.size();
    used_.functions += functions_.size();
    used_.mappings += modules_.size() + is_segment_used_.size();
    return total;
  }

 private:
  struct FunctionKey {
    StringId name, symbol, file;
    u32 start_line;
  };
  struct ModuleUse {
    u64 period = 0;
    bool has_lines = false, uses_all_memory = false;
  };
  struct MappedAddress {
    u64 mapping, address;
  };

  u64 text(StringId id) const { return id == 0 ? 0 : first_text_ + id; }

  Weight write_samples() {
    const std::array keys{writer_.add_text(pprof_label::kComm), writer_.add_text(pprof_label::kPid),
                          writer_.add_text(pprof_label::kTid)};
    std::vector<PprofWriter::Label> labels;
    for (const UserLabel& label : source_.labels)
      labels.push_back({writer_.add_text(formats::printable(label.key)),
                        writer_.add_text(formats::printable(label.value)), 0});
    Weight total;
    std::vector<u64> locations;
    for (u32 id = 0; id < profile_.entries.size(); ++id) {
      const ProfileEntry& entry = profile_.entries[id];
      if (!source_.events.has(profile_, entry)) continue;
      Weight weight = profile_.entries.value(id);
      if (const u8 own = source_.events.event().decimals; own != decimals_)
        weight.period = formats::Decimal{weight.period, own}.digits_at(decimals_).value();
      locations.clear();
      for (StackId at = entry.stack; at != 0;)
        locations.push_back(take_location(at, weight.period));
      const Label& label = profile_.labels[entry.label];
      labels.resize(source_.labels.size());
      if (label.has_no_command == 0)
        labels.insert(
            labels.end(),
            {{keys[0], text(label.comm), 0}, {keys[1], 0, label.pid}, {keys[2], 0, label.tid}});
      if (label.state != ThreadState::unknown) labels.push_back(state_label(label.state));
      if (label.sample_labels != 0)
        std::ranges::copy(labels_of(label.sample_labels), std::back_inserter(labels));
      writer_.add_sample(locations, std::array{weight.samples, weight.period}, labels);
      total += weight;
    }
    return total;
  }

  // A --label replaces the sample's own of that key.
  const std::vector<PprofWriter::Label>& labels_of(StringId encoded) {
    const auto [known, is_new] = sample_labels_.try_emplace(encoded);
    if (!is_new) return known->second;
    const auto number_of = [this](const std::string& own) {
      return own.empty() ? 0 : writer_.add_text(own);
    };
    for (const SampleLabel& label : decode_labels(profile_.texts[encoded])) {
      if (contains(source_.labels, label.key, &UserLabel::key)) continue;
      known->second.push_back({number_of(label.key), label.is_number ? 0 : number_of(label.value),
                               label.is_number ? std::stoll(label.value) : 0,
                               number_of(label.unit)});
    }
    return known->second;
  }

  PprofWriter::Label state_label(ThreadState state) {
    if (state_key_ == 0) state_key_ = writer_.add_text(pprof_label::kState);
    u64& name = state_names_.at(static_cast<std::size_t>(state));
    if (name == 0) name = writer_.add_text(name_of(state));
    return {state_key_, name, 0};
  }

  // Moves `at` past one outer frame and the frames inlined in it.
  u64 take_location(StackId& at, u64 period) {
    const FrameId id = profile_.stacks[at].frame;
    const ProfileFrame innermost = profile_.frames[id];
    modules_[innermost.module].period += period;
    std::vector<PprofWriter::Line> lines;
    for (bool is_inlined = true; is_inlined && at != 0; at = profile_.stacks[at].caller) {
      const FrameId frame_id = profile_.stacks[at].frame;
      const ProfileFrame frame = profile_.frames[frame_id];
      // A "[pruned]" frame has no address that could tell its inlined callers apart.
      is_inlined = frame.is_inlined && frame.offset != 0;
      if (!has_location_[id] && frame.function != 0)
        lines.push_back({function_of(frame_id), frame.file != 0 ? frame.line : 0});
    }
    if (!has_location_[id]) {
      const auto [mapping, address] = map(innermost);
      writer_.add_location(used_.locations + id, mapping == 0 ? 0 : used_.mappings + mapping,
                           address, lines);
    }
    has_location_[id] = true;
    return used_.locations + id;
  }

  // Each module has a mapping of the whole address space, with the module's ID. It is used if the
  // segment is unknown or the file offset equals the ELF address. Any other segment gets its own
  // mapping, from which readers can compute both the file offset and the ELF address.
  MappedAddress map(const ProfileFrame& frame) {
    const formats::ElfSegment* segment =
        frame.offset != 0 ? formats::segment_at(profile_.segments_of(frame.module), frame.offset)
                          : nullptr;
    if (segment == nullptr || (segment->address == segment->offset && !segment->is_relocated)) {
      modules_[frame.module].uses_all_memory = true;
      return {frame.module, frame.offset};
    }
    const auto index = static_cast<std::size_t>(segment - profile_.segments.data());
    is_segment_used_[index] = true;
    return {modules_.size() + index, frame.offset - segment->offset + segment->address};
  }

  u64 function_of(FrameId id) {
    const ProfileFrame frame = profile_.frames[id];
    // A function may hold lines of another file, in which it has no start.
    const bool is_in_own_file = frame.defining_file == 0 || frame.defining_file == frame.file;
    // pprof shortens a name that equals its symbol, as it would one that it had demangled.
    const bool would_be_shortened =
        frame.symbol == frame.function &&
        profile_.texts[frame.symbol].find_first_of(":<>[]") != std::string_view::npos;
    const FunctionKey key{.name = frame.function,
                          .symbol = would_be_shortened ? 0 : frame.symbol,
                          .file = frame.file != 0 ? frame.file : frame.defining_file,
                          .start_line = is_in_own_file ? profile_.start_line_of(id) : 0};
    const u32 known = functions_.size();
    const u32 index = functions_.intern(key);
    if (index == known)
      writer_.add_function(used_.functions + index + 1, text(key.name), text(key.file),
                           key.start_line, text(key.symbol));
    if (frame.file != 0) modules_[frame.module].has_lines = true;
    return used_.functions + index + 1;
  }

  // pprof takes the first mapping for the main program.
  void write_mappings() {
    std::vector<u32> order(modules_.size() - 1);
    std::iota(order.begin(), order.end(), 1);
    std::ranges::stable_sort(order, std::greater<>(), [this](u32 id) {
      const auto name = profile_.texts[profile_.modules[id].name];
      return std::pair(!name.starts_with('[') && name.find(".so") == std::string_view::npos,
                       modules_[id].period);
    });
    for (const u32 id : order) write_mappings_of(id);
  }

  void write_mappings_of(u32 module) {
    constexpr u64 kPage = 4 * kKiB;
    const PprofWriter::Mapping all_memory{
        used_.mappings + module, text(profile_.modules[module].path),
        text(profile_.modules[module].build_id), modules_[module].has_lines};
    const auto [first, count] = profile_.modules.value(module);
    bool has_mapping = false;
    for (u32 index = first; index < first + count; ++index) {
      if (!is_segment_used_[index]) continue;
      const formats::ElfSegment& segment = profile_.segments[index];
      // As the loader does, which is what pprof expects.
      const u64 lead = std::min(segment.address % kPage, segment.offset);
      PprofWriter::Mapping mapping = all_memory;
      mapping.id = used_.mappings + modules_.size() + index;
      mapping.start = segment.address - lead;
      mapping.end = segment.address + std::max(segment.file_size, segment.memory_size);
      mapping.file_offset = segment.offset - lead;
      writer_.add_mapping(mapping);
      has_mapping = true;
    }
    if (modules_[module].uses_all_memory || !has_mapping) writer_.add_mapping(all_memory);
  }

  const ExportInput& source_;
  const Profile& profile_;
  PprofWriter& writer_;
  PprofIds& used_;
  u8 decimals_;
  u64 first_text_ = 0;
  std::vector<bool> has_location_;
  std::vector<ModuleUse> modules_;
  std::vector<bool> is_segment_used_;
  InternTable<FunctionKey> functions_;
  u64 state_key_ = 0;
  std::map<StringId, std::vector<PprofWriter::Label>> sample_labels_;
  std::array<u64, kStateNames.size()> state_names_{};
};

class PprofExport final : public ExportWriter {
 public:
  explicit PprofExport(Output& output) : writer_([&output](Bytes bytes) { output.write(bytes); }) {}

  void add(const ExportInput& part) override {
    if (!decimals_) decimals_ = part.events.event().decimals;
    total_ += PprofPart(part, writer_, used_, *decimals_).write();
  }

  void finish(const ExportInput& source) override {
    add(source);
    const ProfileEvent& event = source.events.event();
    const auto [type, unit] = pprof_type_of({.name = source.events.name(),
                                             .counts_nanoseconds = event.counts_nanoseconds,
                                             .unit = event.unit,
                                             .decimals = decimals_.value_or(0)});
    const PprofWriter::ValueType period_type{writer_.add_text(formats::printable(type)),
                                             writer_.add_text(formats::printable(unit))};
    write_comments(source);
    writer_.add_sample_type({writer_.add_text("samples"), writer_.add_text("count")});
    writer_.add_sample_type(period_type);
    const Profile& profile = source.profile;
    const bool has_time = total_.samples > 0 && profile.wall_clock_offset_ns != 0;
    const TimeSpan span = profile.window_or_times();
    writer_.finish(period_type, total_.period / std::max<u64>(total_.samples, 1),
                   has_time ? span.first + profile.wall_clock_offset_ns : 0, span.length());
  }

 private:
  void write_comments(const ExportInput& source) {
    const std::string name = formats::printable(source.events.name());
    if (source.events.counts_nanoseconds() && name != "cpu")
      writer_.add_comment(std::string(pprof_comment::kEvent) + name);
    const Quality& quality = source.profile.quality;
    const bool lacks_some = quality.lost_samples + quality.cut_stacks > 0;
    for (const auto& [start, count] :
         {std::pair(pprof_comment::kLost, quality.lost_samples),
          {pprof_comment::kCut, quality.cut_stacks},
          {pprof_comment::kKept, lacks_some ? quality.kept_samples : 0}}) {
      if (count > 0) writer_.add_comment(std::string(start) + std::to_string(count));
    }
    if (quality.is_damaged) writer_.add_comment(pprof_comment::kDamaged);
    if (quality.was_throttled) writer_.add_comment(pprof_comment::kThrottled);
    if (!source.events.event().has_counts) writer_.add_comment(pprof_comment::kEstimated);
  }

  PprofWriter writer_;
  PprofIds used_;
  std::optional<u8> decimals_;
  Weight total_;
};
}  // namespace

std::unique_ptr<ExportWriter> start_pprof(Output& output) {
  return std::make_unique<PprofExport>(output);
}
}  // namespace pipex::pipeline
