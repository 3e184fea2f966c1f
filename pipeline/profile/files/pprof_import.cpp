#include "pipeline/profile/files/imports.h"

#include <algorithm>

#include "formats/elf/demangle.h"
#include "formats/errors.h"
#include "formats/pprof_frame_filter.h"
#include "pipeline/core/backwards.h"
#include "pipeline/profile/files/pprof_events.h"
#include "pipeline/profile/sample_labels.h"

namespace pipex::pipeline {
namespace {
using formats::PprofReader;

// Memory per string, location, function or mapping: its index entry in the reader, plus its
// converted form here.
constexpr u64 kBytesPerPprofPart = 48;

class PprofImport {
 public:
  PprofImport(const PprofReader& reader, u64 most_listed, StackImporter& importer)
      : reader_(reader),
        most_listed_(most_listed),
        importer_(importer),
        events_(reader, profile_),
        filter_(reader.text(reader.header().drop_frames), reader.text(reader.header().keep_frames)),
        label_keys_(reader.text_count()) {
    forget();
  }

  void add(const PprofReader::Sample& sample) {
    bool has_kept_frame = false;
    for (const PprofReader::Index location : backwards(sample.locations)) {
      if (!push(location, has_kept_frame)) break;
    }
    StringId command = 0;
    Label label;
    for (const PprofReader::Label& given : sample.labels) {
      const LabelKey key = kind_of(given);
      if (key == LabelKey::comm)
        command = given.text != 0 ? text(given.text) : profile_.modules[0].name;
      if (key == LabelKey::state) label.state = state_named(profile_.texts[text(given.text)]);
      if (key == LabelKey::pid) label.pid = static_cast<i32>(given.number);
      if (key == LabelKey::tid) label.tid = static_cast<i32>(given.number);
    }
    if (options_.details.has(Detail::sample_labels)) label.sample_labels = other_labels_of(sample);
    if (importer_.end_stack(profile_.texts[command], label, events_.weights_of(sample.values),
                            has_wanted_labels(sample)))
      forget();
  }

 private:
  enum class LabelKey : u8 { unread, other, comm, pid, tid, state };
  struct Listed {
    u32 first = 0, count = 0;
  };
  struct Place {
    u64 shift = 0;  // From an address to a file offset.
    u32 module = 0;
    formats::CpuMode mode = formats::CpuMode::user;
  };
  struct Named {
    StringId name = 0, symbol = 0, file = 0;
    u32 start_line = 0;
    bool is_dropped = false;
  };
  struct ListedFrame {
    FrameId frame;
    bool is_dropped;
  };

  void forget() {
    texts_.assign(reader_.text_count(), 0);
    places_.assign(reader_.mapping_count(), std::nullopt);
    functions_.assign(reader_.function_count(), std::nullopt);
    forget_locations();
  }
  void forget_locations() {
    locations_.assign(reader_.location_count(), {});
    listed_.clear();
  }

  StringId text(PprofReader::Index index) {
    if (texts_[index] == 0 && index != 0)
      texts_[index] = profile_.texts.intern(reader_.text(index));
    return texts_[index];
  }

  // A program may use these keys for something else.
  LabelKey kind_of(const PprofReader::Label& given) {
    const LabelKey key = label_key(given.key);
    const bool is_other = ((key == LabelKey::pid || key == LabelKey::tid) && given.text != 0) ||
                          (key == LabelKey::state &&
                           state_named(profile_.texts[text(given.text)]) == ThreadState::unknown);
    return is_other ? LabelKey::other : key;
  }

  LabelKey label_key(PprofReader::Index index) {
    if (label_keys_[index] != LabelKey::unread) return label_keys_[index];
    const std::string key = reader_.text(index);
    return label_keys_[index] = key == pprof_label::kComm    ? LabelKey::comm
                                : key == pprof_label::kPid   ? LabelKey::pid
                                : key == pprof_label::kTid   ? LabelKey::tid
                                : key == pprof_label::kState ? LabelKey::state
                                                             : LabelKey::other;
  }

  SampleLabel converted(const PprofReader::Label& given) const {
    return {reader_.text(given.key),
            given.text != 0 ? reader_.text(given.text) : std::to_string(given.number),
            given.text == 0, reader_.text(given.unit)};
  }

  // Those that have no field of their own in a profile.
  StringId other_labels_of(const PprofReader::Sample& sample) {
    std::vector<SampleLabel> labels;
    for (const PprofReader::Label& given : sample.labels) {
      if (kind_of(given) == LabelKey::other) labels.push_back(converted(given));
    }
    return profile_.texts.intern(encode_labels(std::move(labels)));
  }

  bool has_wanted_labels(const PprofReader::Sample& sample) const {
    return std::ranges::all_of(options_.selection.labels, [&](const auto& wanted) {
      return std::ranges::any_of(sample.labels, [&](const PprofReader::Label& given) {
        const SampleLabel label = converted(given);
        return label.key == wanted.first && wanted.second.contains(label.value);
      });
    });
  }

  Place place(PprofReader::Index index) {
    if (places_[index]) return *places_[index];
    const PprofReader::Mapping mapping = reader_.mapping(index);
    const std::string_view path = profile_.texts[text(mapping.path)];
    Place& place = places_[index].emplace(Place{.shift = mapping.file_offset - mapping.start});
    std::tie(place.module, place.mode) = importer_.module_at(path, text(mapping.build_id));
    const bool is_all_memory =
        mapping.start == 0 && mapping.file_offset == 0 && mapping.end == ~u64{0};
    if (const u64 size = mapping.end - mapping.start;
        place.module != 0 && mapping.start < mapping.end && !is_all_memory)
      profile_.add_segment(place.module, {mapping.file_offset, mapping.start, size, size, true});
    return place;
  }

  Named named(PprofReader::Index index) {
    if (functions_[index]) return *functions_[index];
    const PprofReader::Function function = reader_.function(index);
    const StringId symbol = text(function.system_name);
    StringId name = text(function.name);
    // A writer that cannot demangle gives the symbol twice.
    if (symbol != 0 && (name == 0 || name == symbol || !options_.demangle))
      name = options_.demangle
                 ? profile_.texts.intern(formats::demangle(std::string(profile_.texts[symbol])))
                 : symbol;
    const bool needs_file = options_.details.has_any({Detail::lines, Detail::origins});
    return functions_[index].emplace(Named{name, symbol, needs_file ? text(function.file) : 0,
                                           static_cast<u32>(function.start_line),
                                           filter_.drops(profile_.texts[name])});
  }

  Listed convert(const PprofReader::Location& location) {
    const Place where = location.mapping ? place(*location.mapping) : Place();
    ProfileFrame frame{.offset = location.address + where.shift,
                       .module = where.module,
                       .mode = StackImporter::mode_at(location.address, where.mode)};
    const auto first = static_cast<u32>(listed_.size());
    if (location.lines.empty()) listed_.push_back({importer_.frame(frame), false});
    for (const PprofReader::Line& line : backwards(location.lines)) {
      const Named function = named(line.function);
      frame.function = function.name;
      frame.symbol = function.symbol;
      // For machine code, `function.file` is the file of the sampled line, which may be a header
      // rather than the file that defines the function. An exported profile marks this case by a
      // symbol with no start line; in a profile without symbols it cannot be detected.
      const bool is_in_own_file =
          location.address == 0 ||
          (function.symbol != 0 && (function.start_line != 0 || line.number == 0));
      frame.defining_file = is_in_own_file ? function.file : 0;
      frame.file = function.file;
      frame.line = static_cast<u32>(line.number);
      listed_.push_back({importer_.frame(frame), function.is_dropped});
      if (options_.details.has(Detail::lines))
        profile_.set_start_line(listed_.back().frame, function.start_line);
      frame.is_inlined = true;
    }
    return {first, static_cast<u32>(listed_.size()) - first};
  }

  // Returns false at a frame that the file's drop_frames pattern removes, along with its callees.
  // Matching frames at the root of the stack are kept.
  bool push(PprofReader::Index index, bool& has_kept_frame) {
    if (locations_[index].count == 0) {
      if (listed_.size() > most_listed_) forget_locations();
      locations_[index] = convert(reader_.location(index));
    }
    for (const auto [frame, is_dropped] :
         std::span(listed_).subspan(locations_[index].first, locations_[index].count)) {
      if (is_dropped && has_kept_frame) return false;
      has_kept_frame = has_kept_frame || !is_dropped;
      importer_.push(frame);
    }
    return true;
  }

  const PprofReader& reader_;
  u64 most_listed_;
  StackImporter& importer_;
  const ImportOptions& options_ = importer_.options();
  Profile& profile_ = importer_.profile();
  PprofEvents events_;
  formats::PprofFrameFilter filter_;
  // What each of the file's parts has become.
  std::vector<LabelKey> label_keys_;
  std::vector<StringId> texts_;
  std::vector<std::optional<Place>> places_;
  std::vector<std::optional<Named>> functions_;
  std::vector<Listed> locations_;
  std::vector<ListedFrame> listed_;  // The frames of each location, the outermost first.
};
}  // namespace

FileImport::Result read_pprof(formats::RandomAccess& file, StackImporter& importer,
                              FileImport::Ending ending) {
  if (ending == FileImport::Ending::cut) throw formats::DecodeError(file.size(), "it is cut short");
  MemoryBudget& budget = importer.budget();
  const u64 most_parts = budget.quota(quotas::kImportedTables) / kBytesPerPprofPart;
  try {
    const PprofReader reader(file, most_parts);
    const Charge charge(
        budget, Owner::input,
        file.image().size() +
            kBytesPerPprofPart * (reader.text_count() + reader.location_count() +
                                  reader.function_count() + reader.mapping_count()));
    PprofImport import(reader, most_parts, importer);
    reader.for_each_sample([&import](const PprofReader::Sample& sample) { import.add(sample); });
  } catch (const PprofReader::TooManyParts& error) {
    throw formats::UnusableFile(
        "its tables do not fit " +
        budget.advice(quotas::kImportedTables, error.parts * kBytesPerPprofPart));
  }
  return {};
}

}  // namespace pipex::pipeline
