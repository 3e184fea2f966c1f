#include "pipeline/profile/files/profile_file.h"

#include <fmt/core.h>

#include "formats/compression/inflate.h"
#include "pipeline/io/descriptor.h"

namespace pipex::pipeline {
namespace {

// Takes the unpacked file in pieces, and tells its format by the first of them.
class FormatSwitch {
 public:
  FormatSwitch(const ProfileFile::OptionsFor& options_for, MemoryBudget& budget)
      : options_for_(options_for), budget_(budget) {}

  void feed(Bytes piece) {
    constexpr std::size_t kTellingStart = 4 * kKiB;
    if (import_) return import_->feed(piece);
    const std::size_t taken = std::min(piece.size(), kTellingStart - start_.size());
    start_.insert(start_.end(), piece.data(), piece.data() + taken);
    if (start_.size() < kTellingStart) return;
    decide();
    import_->feed(piece.subspan(taken));
  }

  FileImport::Result finish(FileImport::Ending ending) {
    if (!import_) decide();
    FileImport::Result result = import_->finish(ending);
    importer->finish();
    return result;
  }

  std::string_view unpacker = "zcat";
  std::optional<StackImporter> importer;

 private:
  void decide() {
    const std::string_view start = formats::as_text(start_);
    if (start.empty()) throw formats::UnusableFile("it is empty after decompression");
    if (start.starts_with("PERFILE2") || start.starts_with("2ELIFREP"))
      throw formats::UnusableFile(
          fmt::format("it is a compressed recording; pipe it through {}", unpacker));
    const FileFormat& format = format_of_file(start);
    if (format.start_import == nullptr)
      throw formats::UnusableFile(fmt::format("it is a {}, which pipex does not read; {}",
                                              format.name, format.how_to_convert));
    import_ = format.start_import(importer.emplace(options_for_(format), budget_));
    import_->feed(start_);
  }

  const ProfileFile::OptionsFor& options_for_;
  MemoryBudget& budget_;
  Buffer start_;
  std::unique_ptr<FileImport> import_;
};

void read_unpacked(const Input& input, const MemoryBudget& budget, FormatSwitch& reader) {
  const auto sink = [&reader](Bytes piece) { reader.feed(piece); };
  std::optional<formats::PackedFileReader> packed;
  bool is_first = true;
  const auto feed = [&](Bytes piece) {
    if (std::exchange(is_first, false)) {
      const auto packing = formats::packing_of_file(piece);
      if (packing && packing != formats::Packing::xz)
        packed.emplace(*packing, sink, budget.quota(quotas::kZstdWindow));
      if (packing == formats::Packing::zstd) reader.unpacker = "zstdcat";
    }
    return packed ? packed->feed(piece) : sink(piece);
  };
  if (!input.peeked.empty()) feed(input.peeked);
  Descriptor source(input.file.get(), input.name);
  Buffer room(256 * kKiB);
  while (const std::size_t size = source.read_some(room)) feed(Bytes(room).first(size));
  if (packed) packed->finish();
}

FileImport::Result read_up_to_damage(const Input& input, const MemoryBudget& budget,
                                     FormatSwitch& reader) {
  try {
    read_unpacked(input, budget, reader);
  } catch (const formats::DecodeError& damage) {
    try {
      return {reader.finish(FileImport::Ending::cut).doubts, damage};
    } catch (const formats::UnusableFile&) {
      throw damage;  // It is the cause of whatever else is wrong.
    } catch (const formats::DecodeError&) {
      throw damage;
    }
  }
  return reader.finish(FileImport::Ending::whole);
}

}  // namespace

ProfileFile::ProfileFile(const Input& input, const OptionsFor& options_for, MemoryBudget& budget,
                         Messages& messages)
    : charge(budget, Owner::results) {
  FormatSwitch reader(options_for, budget);
  try {
    const FileImport::Result result = read_up_to_damage(input, budget, reader);
    for (const std::string& doubt : result.doubts)
      messages.warn_of_many(doubt.substr(0, doubt.find(' ')),
                            fmt::format("{}: {}", input.name, doubt));
    if (result.damage) damage.emplace(input.name, *result.damage);
  } catch (const formats::DecodeError& error) {
    throw formats::DecodeError(input.name, error);
  } catch (const formats::UnusableFile& error) {
    throw std::runtime_error(fmt::format("{}: {}", input.name, error.what()));
  }
  take(*reader.importer, budget, messages);
}

void ProfileFile::take(StackImporter& importer, MemoryBudget& budget, Messages& messages) {
  profile = std::move(importer.profile());
  profile.quality.is_damaged |= damage.has_value();
  counts = importer.counts();
  warn_if_shrunk(profile, budget, messages);
  charge.set(profile.memory_use());
}

}  // namespace pipex::pipeline
