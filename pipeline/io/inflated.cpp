#include "pipeline/io/inflated.h"

#include <fmt/core.h>
#include <system_error>

#include "formats/errors.h"

namespace pipex::pipeline {
namespace {
class InflatedSection final : public formats::RandomAccess {
 public:
  InflatedSection(const Storage& storage, const formats::ElfFile& file,
                  const formats::ElfSection& section)
      : region_{storage.scratch, file.inflated_size(section)},
        charge_(storage.budget, Owner::dsos) {
    constexpr u64 kTiny = 4 * kKiB;
    if (size() > kTiny && inflate_to_disk(file, section)) return;
    if (size() > kTiny && size() > std::min(storage.budget.available(),
                                            storage.budget.share(shares::kUnspilledTables)))
      throw NoRoomOnDisk(storage.scratch.problem());
    charge_.set(size());
    contents_.reserve(size());
    file.inflate_in_pieces(section, [this](Bytes piece) {
      contents_.insert(contents_.end(), piece.begin(), piece.end());
    });
  }

  u64 size() const override { return region_.size; }
  MutableBytes image() override { return contents_; }

 private:
  struct Region {
    ~Region() {
      if (offset) scratch.release(*offset, size);
    }
    ScratchFile& scratch;
    u64 size;
    std::optional<u64> offset = {};
  };

  bool inflate_to_disk(const formats::ElfFile& file, const formats::ElfSection& section) {
    region_.offset = region_.scratch.reserve(size());
    if (!region_.offset) return false;
    try {
      u64 at = *region_.offset;
      file.inflate_in_pieces(section, [&](Bytes piece) {
        if (!region_.scratch.write(at, piece)) throw NoRoomOnDisk("");
        at += piece.size();
      });
    } catch (const NoRoomOnDisk&) {
      return false;
    }
    return true;
  }
  void read_in_range(u64 offset, MutableBytes target) override {
    if (contents_.empty()) return region_.scratch.read(*region_.offset + offset, target);
    std::memcpy(target.data(), &contents_[offset], target.size());
  }

  Region region_;
  Buffer contents_;
  Charge charge_;
};

// libelf reads a file by its descriptor, from the start, so the scratch file cannot serve.
class TemporaryCopy final : public formats::RandomAccess {
 public:
  void append(Bytes bytes) {
    write_at(file_.get(), size_, bytes);
    size_ += bytes.size();
  }
  u64 size() const override { return size_; }
  int descriptor() override { return file_.get(); }

 private:
  void read_in_range(u64 offset, MutableBytes target) override {
    read_at(file_.get(), offset, target);
  }

  UniqueFd file_ = open_temporary_file();
  u64 size_ = 0;
};
}  // namespace

formats::PagedSection::Inflate inflater_to_scratch(const Storage& storage) {
  return [storage](const formats::ElfFile& file, const formats::ElfSection& section) {
    return std::make_shared<InflatedSection>(storage, file, section);
  };
}

std::shared_ptr<formats::RandomAccess> inflate_file(std::optional<formats::Packing> packing,
                                                    formats::RandomAccess& source, u64 offset,
                                                    u64 size, const MemoryBudget& budget) {
  constexpr u64 kLargest = 4 * kGiB;
  Buffer contents;
  std::shared_ptr<TemporaryCopy> copy;
  try {
    const auto keep = [&](Bytes piece) {
      if (!copy && contents.size() + piece.size() > budget.share(shares::kInflatedFile)) {
        copy = std::make_shared<TemporaryCopy>();
        copy->append(contents);
        contents = Buffer();
      }
      if (!copy) {
        contents.insert(contents.end(), piece.begin(), piece.end());
        return true;
      }
      if (copy->size() > kLargest)
        throw formats::UnusableFile("unpacked, it is over the limit of 4 GiB");
      copy->append(piece);
      return true;
    };
    if (packing) formats::inflate_in_pieces(*packing, source, offset, size, keep);
    for (u64 done = 0; !packing && done < size; done += kMiB)
      keep(source.read(offset + done, std::min(kMiB, size - done)));
  } catch (const std::system_error& error) {
    throw formats::UnusableFile(fmt::format(
        "it cannot be unpacked to a temporary file, {}; set TMPDIR", error.code().message()));
  }
  if (copy) return copy;
  contents.shrink_to_fit();
  return std::make_shared<formats::MemoryImage>(std::move(contents));
}

}  // namespace pipex::pipeline
