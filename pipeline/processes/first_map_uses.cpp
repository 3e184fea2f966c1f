#include "pipeline/processes/first_map_uses.h"

#include <algorithm>

#include "pipeline/binaries/dso.h"

namespace pipex::pipeline {
namespace field = formats::field;

FirstMapUses::Memo& FirstMapUses::memo_of(const AddressSpace& maps) {
  Memo& memo = memos_[maps.stamp() % memos_.size()];
  if (memo.stamp != maps.stamp()) [[unlikely]]
    memo = {maps.stamp()};
  return memo;
}

// Reaches over neighbouring announced maps and the gaps between them, so that a few ranges cover
// a process, stray callchain entries included.
FirstMapUses::Settled FirstMapUses::settled_around(const AddressSpace& maps, u64 address) {
  constexpr int kMostSteps = 8;
  const Map* above = maps.at_or_after(address);
  const Map* below = maps.before(address);
  for (int step = 0; step < kMostSteps && above != nullptr && above->announced; ++step)
    above = maps.at_or_after(above->end);
  for (int step = 0; step < kMostSteps && below != nullptr && below->announced; ++step)
    below = maps.before(below->start);
  const u64 start = below != nullptr ? below->end : 0;
  return {start, (above != nullptr ? above->start : ~u64{0}) - start};
}

void FirstMapUses::use_in(const Event& event, AddressSpace& maps, u64 address, CpuMode mode) {
  auto& ranges = memo_of(maps).ranges;
  for (Settled& range : ranges) {
    if (address - range.start < range.size) return std::swap(range, ranges[0]);
  }
  if (const Map* map = maps.find(address); map != nullptr && !map->announced) {
    visit_(event, *map, mode);
    maps.mark_announced(address);
  }
  auto& current = memo_of(maps).ranges;
  std::shift_right(current.begin(), current.end(), 1);
  current[0] = settled_around(maps, address);
}

void FirstMapUses::use_in_kernel(const Event& event, u64 address, CpuMode mode) {
  Machine& machine = tasks_.machine_of(event, mode);
  // Emit the kernel image's map even for a module address: it gives the kernel's load address.
  if (const Map* image = machine.kernel.image.at_or_after(0);
      image != nullptr && !image->announced) {
    use_in(event, machine.kernel.image, image->start, mode);
  }
  use_in(event, machine.kernel.modules, address, mode);
}

void FirstMapUses::use(const Event& event, AddressSpace& user_maps, u64 address, CpuMode mode) {
  if (formats::is_kernel(mode)) {
    use_in_kernel(event, address, mode);
  } else if (formats::is_user(mode)) {
    use_in(event, user_maps, address, mode);
  }
}

void FirstMapUses::use_all_files(const Event& sample, AddressSpace& maps, CpuMode mode) {
  if (memo_of(maps).has_all_files) return;
  for (const Map* map = maps.at_or_after(0); map != nullptr;) {
    const u64 end = map->end;
    if (map->dso->kind == DsoKind::file || map->is_code()) use_in(sample, maps, map->start, mode);
    map = maps.at_or_after(end);
  }
  memo_of(maps).has_all_files = true;
}

void FirstMapUses::scan_rare_fields(const Event& sample, AddressSpace& maps) {
  const auto& layout = recording_.layout(sample);
  const bool is_guest = formats::is_guest(sample.mode());
  const CpuMode user = is_guest ? CpuMode::guest_user : CpuMode::user;
  const auto use_in_either = [&](u64 address) {
    const CpuMode kernel = is_guest ? CpuMode::guest_kernel : CpuMode::kernel;
    const bool is_in_kernel =
        is_kernel_address(address, maps, tasks_.machine_of(sample, kernel).kernel);
    use(sample, maps, address, is_in_kernel ? kernel : user);
  };
  if (layout.has(field::kAddr)) use_in_either(layout.address(sample.data));
  const auto tail = layout.tail(sample.bytes());
  for (std::size_t i = 0; i < tail.branches.size(); ++i) {
    use_in_either(tail.branches[i].from);
    use_in_either(tail.branches[i].to);
  }
  // Unwinding a stack dump later may need any mapped file. With registers but no dump, it still
  // needs the file that the link register points into.
  if (tail.user_registers.mask != 0) use_all_files(sample, maps, user);
}

void FirstMapUses::scan(const Event& event) {
  if (!event.is_sample()) {
    const auto id = recording_.sample_id(event);
    AddressSpace& maps = tasks_.host().thread(id.pid, id.tid).process->maps;
    const auto frames = formats::DeferredCallchainRecord::decode(event.bytes()).frames;
    return formats::for_each_frame(frames, CpuMode::user,
                                   [&](u64 address, CpuMode mode, bool is_return) {
                                     use(event, maps, address - (is_return ? 1 : 0), mode);
                                   });
  }
  const auto& layout = recording_.layout(event);
  AddressSpace& maps = tasks_.thread_of(event).process->maps;
  use(event, maps, layout.ip(event.data), event.mode());

  Settled settled;
  CpuMode settled_mode = CpuMode::unknown;
  formats::for_each_frame(
      layout.callchain(event.bytes()), CpuMode::user,
      [&](u64 address, CpuMode mode, bool is_return) {
        // The byte before a return address is what pipex looks up, and the address itself what perf
        // does.
        if (mode == settled_mode && address - 1 - settled.start < settled.size) [[likely]]
          return;
        if (is_return) use(event, maps, address - 1, mode);
        use(event, maps, address, mode);
        if (mode != CpuMode::user && mode != CpuMode::kernel) return;
        settled = memo_of(mode == CpuMode::user ? maps : tasks_.host().kernel.modules).ranges[0];
        settled.size -= std::min<u64>(settled.size, 1);
        settled_mode = mode;
      });
  if (layout.has(field::kAddr | field::kBranchStack | field::kRegsUser))
    scan_rare_fields(event, maps);
}
}  // namespace pipex::pipeline
