#include "pipeline/profile/files/profile_file.h"

#include <fmt/core.h>

#include "formats/compression/gzip_reader.h"
#include "formats/compression/inflate.h"
#include "formats/errors.h"
#include "formats/pprof_reader.h"
#include "pipeline/io/descriptor.h"
#include "pipeline/io/spool.h"
#include "pipeline/profile/files/folded_import.h"
#include "pipeline/profile/files/pprof_import.h"

namespace pipex::pipeline {
namespace {
// Takes the inflated file in pieces, and tells its kind by the first of them.
class KindSwitch {
 public:
  KindSwitch(const ProfileFile::OptionsFor& options_for, MemoryBudget& budget, Profile& profile)
      : options_for_(options_for), budget_(budget), profile_(profile) {}

  void feed(Bytes piece) {
    constexpr std::size_t kTellingStart = 4 * kKiB;
    if (importer_) return pass_on(piece);
    const std::size_t taken = std::min(piece.size(), kTellingStart - start_.size());
    start_.insert(start_.end(), piece.data(), piece.data() + taken);
    if (start_.size() < kTellingStart) return;
    decide();
    pass_on(piece.subspan(taken));
  }

  // Returns the doubts.
  std::vector<std::string> finish() {
    if (!importer_) decide();
    std::vector<std::string> doubts;
    if (folded_) {
      doubts = folded_->finish();
    } else {
      import_pprof(*pprof_->finish(), options_, budget_, *importer_, importer_->profile());
    }
    importer_->finish();
    profile_ = std::move(importer_->profile());
    return doubts;
  }
  const SampleCounts& counts() const { return importer_->counts(); }

 private:
  void decide() {
    if (start_.empty()) throw formats::UnusableFile("unpacked, it is empty");
    if (formats::as_text(start_).starts_with("PERFILE2") ||
        formats::as_text(start_).starts_with("2ELIFREP"))
      throw formats::UnusableFile("it is a gzipped recording; pipe it through zcat");
    const bool is_pprof = formats::PprofReader::recognises(start_);
    options_ = options_for_(is_pprof ? ProfileFile::Kind::pprof : ProfileFile::Kind::folded);
    importer_.emplace(options_, budget_);
    if (is_pprof) {
      pprof_.emplace(budget_);
    } else {
      folded_.emplace(options_, *importer_, importer_->profile());
    }
    pass_on(start_);
  }

  void pass_on(Bytes piece) {
    if (pprof_) return pprof_->append(piece);
    folded_->feed(formats::as_text(piece));
  }

  const ProfileFile::OptionsFor& options_for_;
  MemoryBudget& budget_;
  Profile& profile_;
  Buffer start_;
  ImportOptions options_;
  std::optional<StackImporter> importer_;
  std::optional<FoldedImport> folded_;
  std::optional<Spool> pprof_;
};

void read_inflated(const Input& input, const std::function<void(Bytes)>& sink) {
  std::optional<formats::GzipReader> gzip;
  bool is_first = true;
  const auto feed = [&](Bytes piece) {
    if (is_first && formats::packing_of_file(piece) == formats::Packing::zlib) gzip.emplace(sink);
    is_first = false;
    return gzip ? gzip->feed(piece) : sink(piece);
  };
  if (!input.peeked.empty()) feed(input.peeked);
  Descriptor source(input.file.get(), input.name);
  Buffer room(256 * kKiB);
  while (const std::size_t size = source.read_some(room)) feed(Bytes(room).first(size));
  if (gzip) gzip->finish();
}
}  // namespace

ProfileFile::ProfileFile(const Input& input, const OptionsFor& options_for, MemoryBudget& budget,
                         Messages& messages)
    : charge(budget, Owner::results) {
  KindSwitch reader(options_for, budget, profile);
  try {
    read_inflated(input, [&reader](Bytes piece) { reader.feed(piece); });
    for (const std::string& doubt : reader.finish())
      messages.warn_of_many(doubt.substr(0, doubt.find(' ')),
                            fmt::format("{}: {}", input.name, doubt));
  } catch (const formats::DecodeError& error) {
    throw formats::DecodeError(input.name, error);
  } catch (const formats::UnusableFile& error) {
    throw std::runtime_error(fmt::format("{}: {}", input.name, error.what()));
  }
  counts = reader.counts();
  warn_if_shrunk(profile, budget, messages);
  charge.set(profile.memory_use());
}

}  // namespace pipex::pipeline
