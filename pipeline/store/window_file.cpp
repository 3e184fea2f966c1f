#include "pipeline/store/window_file.h"

#include "formats/compression/inflate.h"
#include "formats/errors.h"

namespace pipex::pipeline {

WindowFileWriter::WindowFileWriter() : gzip_([this](Bytes piece) { file_.append(piece); }) {}

void WindowFileWriter::add(schema::Table table, u64 id, Bytes rest_of_row) {
  gzip_.write(formats::RowWriter()
                  .put(u8{table}, static_cast<u32>(sizeof(id) + rest_of_row.size()), id)
                  .bytes());
  gzip_.write(rest_of_row);
}

UniqueFd WindowFileWriter::finish() {
  gzip_.finish();
  return file_.release();
}

void for_each_window_row(int file, const std::function<void(schema::Table, u64, Bytes)>& visit) {
  constexpr std::size_t kHeadSize = sizeof(u8) + sizeof(u32);
  Buffer unread;
  // The window's row waits for the checksum at the end of the file.
  const auto visit_rows = [&](schema::Table last_wanted) {
    Bytes rest = unread;
    bool has_window = false;
    while (rest.size() >= kHeadSize + sizeof(u64)) {
      u8 table = 0;
      u32 size = 0;
      u64 id = 0;
      formats::RowReader(rest).read(table, size, id);
      if (table > last_wanted || size < sizeof(id) || rest.size() - kHeadSize < size) break;
      visit(static_cast<schema::Table>(table), id, rest.subspan(kHeadSize, size));
      has_window = table == schema::kWindows;
      rest = rest.subspan(kHeadSize + size);
    }
    unread.erase(unread.begin(), unread.end() - std::ssize(rest));
    return has_window;
  };
  formats::PackedFileReader gzip(formats::Packing::zlib, [&](Bytes piece) {
    unread.insert(unread.end(), piece.begin(), piece.end());
    visit_rows(schema::kStacks);
  });
  Buffer room(64 * kKiB);
  u64 offset = 0;
  while (const std::size_t size = read_at(file, offset, room)) {
    gzip.feed(Bytes(room).first(size));
    offset += size;
  }
  gzip.finish();
  if (!visit_rows(schema::kWindows)) throw formats::DecodeError(offset, "it holds no window");
}

}  // namespace pipex::pipeline
