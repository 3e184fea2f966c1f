#include "pipeline/binaries/elf_opener.h"

#include "formats/compression/inflate.h"
#include "pipeline/io/inflated.h"

namespace pipex::pipeline {

ElfOpener::Opened ElfOpener::open_path(const std::string& path, const formats::ZipMember& member) {
  Opened opened{path.empty() ? nullptr : files_.open(path), nullptr, ""};
  if (!opened.file) {
    opened.problem = path.empty() || errno == ENOENT ? "not found"
                     : errno == EINVAL               ? "not a regular file"
                                                     : std::generic_category().message(errno);
    return opened;
  }
  try {
    std::shared_ptr<formats::RandomAccess> source = opened.file;

    if (member.size != 0)
      source = inflate_file(std::nullopt, *source, member.offset, member.size, budget_);
    // Kernel modules are often stored compressed.
    const auto packing =
        formats::packing_of_file(source->read(0, std::min<u64>(8, source->size())));
    if (packing) source = inflate_file(*packing, *source, 0, source->size(), budget_);
    opened.elf = std::make_shared<formats::ElfFile>(std::move(source));
  } catch (const formats::NotAnElfFile& error) {
    opened.problem = error.what();
    opened.miss = Miss::not_an_elf_file;
  } catch (const formats::UnusableFile& error) {
    opened.problem = error.what();
  }
  return opened;
}

ElfRef ElfOpener::open_with_id(const std::string& path, const formats::BuildId& id) {
  const ElfRef elf = id.empty() ? nullptr : open_path(path).elf;
  return elf && elf->build_id().matches(id) ? elf : nullptr;
}

}  // namespace pipex::pipeline
