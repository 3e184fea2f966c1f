#pragma once
#include "pipeline/io/files.h"
#include "pipeline/recording/record_splitter.h"

namespace pipex::pipeline {
// A range of a regular file. Offsets in messages count from `base`, where the recording starts.
struct FileRange {
  int fd = -1;
  u64 base = 0;
  formats::FileSection section;
};

// Reads a range piece by piece.
class FileSource {
 public:
  FileSource(const FileRange& range, ChunkPool& pool)
      : range_(range), filler_(pool, range.section.offset) {}
  std::optional<Piece> next();

 private:
  FileRange range_;
  ChunkFiller filler_;
};

// Reads all of a file-format recording except its records into the Recording. Damage that leaves
// the records readable is kept for later, so that they are processed first.
class FileHeaderReader {
 public:
  FileHeaderReader(int fd, u64 base, u64 size, const RecordSplitter::Parts& parts);

  // The records, as far as they are there.
  const FileRange& data() const { return data_; }
  // Hands on the build-id table as records, as a pipe would carry it.
  void send_build_ids();
  void throw_if_damaged() const;

 private:
  Buffer read(formats::FileSection section, std::string_view what) const;
  void read_events(const formats::FileHeader& header);
  void read_features(const formats::FileHeader& header);
  void read_feature(u32 number, formats::FileSection section);
  void note_damage(const formats::DecodeError& error);

  u64 size_;
  RecordSplitter::Parts parts_;
  FileRange data_;
  std::vector<Buffer> build_ids_;
};
}  // namespace pipex::pipeline
