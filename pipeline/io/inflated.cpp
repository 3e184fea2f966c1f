#include "pipeline/io/inflated.h"

#include "pipeline/io/spool.h"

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
                                            storage.budget.quota(quotas::kUnspilledTables)))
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

}  // namespace

formats::PagedSection::Inflate inflater_to_scratch(const Storage& storage) {
  return [storage](const formats::ElfFile& file, const formats::ElfSection& section) {
    return std::make_shared<InflatedSection>(storage, file, section);
  };
}

std::shared_ptr<formats::RandomAccess> inflate_file(std::optional<formats::Packing> packing,
                                                    formats::RandomAccess& source, u64 offset,
                                                    u64 size, const MemoryBudget& budget) {
  Spool spool(budget);
  const auto keep = [&spool](Bytes piece) {
    spool.append(piece);
    return true;
  };
  if (packing) formats::inflate_in_pieces(*packing, source, offset, size, keep);
  for (u64 done = 0; !packing && done < size; done += kMiB)
    keep(source.read(offset + done, std::min(kMiB, size - done)));
  return spool.finish();
}

}  // namespace pipex::pipeline
