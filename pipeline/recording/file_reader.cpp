#include "pipeline/recording/file_reader.h"

#include <fmt/core.h>

#include "pipeline/recording/event_arena.h"

namespace pipex::pipeline {
using formats::DecodeError;
using formats::FileSection;

std::optional<Piece> FileSource::next() {
  const u64 left = range_.section.offset + range_.section.size - filler_.offset();
  if (left == 0) return std::nullopt;
  const MutableBytes room = filler_.room();
  const std::size_t count = read_at(range_.fd, range_.base + filler_.offset(),
                                    room.first(std::min<u64>(left, room.size())));
  if (count == 0) throw DecodeError(filler_.offset(), "the file shrank while it was read");
  return filler_.cut(count);
}

FileHeaderReader::FileHeaderReader(int fd, u64 base, u64 size, const RecordSplitter::Parts& parts)
    : size_(size), parts_(parts), data_{fd, base, {}} {
  const Buffer start = read({0, std::min<u64>(size, formats::FileHeader::kSize)}, "header");
  const auto preamble = formats::Preamble::decode(start);
  const auto header = formats::FileHeader::decode(start, preamble);
  parts_.recording.origin.is_foreign = preamble.foreign;
  parts_.recording.origin.file_header = header;
  read_events(header);

  if (header.data.offset < preamble.header_size || header.data.offset > size) {
    throw DecodeError(std::min(size, header.data.offset),
                      "the header's data offset is out of range");
  }
  const u64 present = size - header.data.offset;
  data_.section = {header.data.offset,
                   header.data.size == 0 ? present : std::min(present, header.data.size)};
  if (header.data.size == 0) {
    note_damage({size, "the file was never finished: its recorder was killed or is still running"});
  } else if (header.data.size > present) {
    note_damage({size, fmt::format("the file ends {} bytes before the end of its records",
                                   header.data.size - present)});
  } else {
    read_features(header);
  }
}

Buffer FileHeaderReader::read(FileSection section, std::string_view what) const {
  if (section.offset > size_ || section.size > size_ - section.offset) {
    throw DecodeError(std::min(section.offset, size_),
                      fmt::format("the file ends before the end of its {}", what));
  }
  parts_.recording.check_header_size(section.size, section.offset);
  Buffer bytes(section.size);
  bytes.resize(read_at(data_.fd, data_.base + section.offset, bytes));
  return bytes;
}

void FileHeaderReader::read_events(const formats::FileHeader& header) {
  const u64 entry_size = header.attr_entry_size;
  if (entry_size < 80 || entry_size > formats::limits::kAttrSize + 16)
    throw DecodeError(16, fmt::format("an attr entry has the impossible size {}", entry_size));
  const u64 count = header.attrs.size / entry_size;
  if (count == 0) throw DecodeError(32, "the header describes no event");
  if (count > formats::limits::kEvents)
    throw DecodeError(32, "there are more events than the limit of 16384");
  const bool foreign = parts_.recording.origin.is_foreign;
  for (u64 i = 0; i < count; ++i) {
    const u64 offset = header.attrs.offset + i * entry_size;
    const Buffer entry = read({offset, entry_size}, "attrs");
    formats::FieldReader reader(entry, offset, foreign);
    formats::AttrRecord event{formats::Attr::decode(reader, foreign), {}};
    const FileSection place{reader.read<u64>("place of IDs"), reader.read<u64>("place of IDs")};
    if (place.size > 8 * formats::limits::kIds)
      throw DecodeError(offset, "there are more event IDs than the limit of 4194304");
    const Buffer ids = place.size == 0 ? Buffer() : read(place, "event IDs");
    for (formats::FieldReader list(ids, place.offset, foreign); list.remaining() >= 8;)
      event.ids.push_back(list.read<u64>("ID"));
    parts_.recording.add_event(std::move(event), offset);
  }
}

void FileHeaderReader::read_features(const formats::FileHeader& header) {
  u64 slot = header.data.offset + header.data.size;
  for (u32 number = 0; number < header.features.size(); ++number) {
    if (!header.features[number]) continue;
    const FileSection place{slot, 16};
    slot += place.size;
    try {
      const Buffer entry = read(place, "feature table");
      formats::FieldReader reader(entry, place.offset, parts_.recording.origin.is_foreign);
      read_feature(number, {reader.read<u64>("feature offset"), reader.read<u64>("feature size")});
    } catch (const DecodeError& error) {
      note_damage(error);
    }
  }
}

void FileHeaderReader::read_feature(u32 number, FileSection section) {
  Buffer body = read(section, fmt::format("header feature {}", formats::feature_name(number)));
  if (number == formats::feature::kBuildId) {
    build_ids_ =
        formats::decode_build_id_table(body, section.offset, parts_.recording.origin.is_foreign);
  } else {
    add_feature_or_warn(parts_.recording, parts_.messages, number, std::move(body), section.offset);
  }
}

void FileHeaderReader::send_build_ids() {
  EventArena arena(parts_.budget);
  for (const Buffer& record : build_ids_) {
    arena.make(record);
    parts_.next.on_batch(arena.batch());
    arena.clear();
  }
  build_ids_ = std::vector<Buffer>();
}

void FileHeaderReader::note_damage(const DecodeError& error) {
  auto& damage = parts_.recording.origin.header_damage;
  if (!damage) damage = error;
}

void FileHeaderReader::throw_if_damaged() const {
  if (const auto& damage = parts_.recording.origin.header_damage) throw DecodeError(*damage);
}
}  // namespace pipex::pipeline
