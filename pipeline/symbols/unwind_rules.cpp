#include "pipeline/symbols/unwind_rules.h"

namespace pipex::pipeline {
namespace {
constexpr unsigned kArm64Registers = 32;
// "mov x8, #139; svc #0", which is rt_sigreturn.
constexpr std::string_view kArm64SignalReturn{"\x68\x11\x80\xd2\x01\x00\x00\xd4", 8};

// Empty for a rule with expressions.
std::vector<i64> shape_of(const formats::FrameRule& rule) {
  if (!rule.frame_address.empty()) return {};
  std::vector<i64> shape{rule.base_register, rule.base_offset, rule.return_register,
                         rule.is_outermost ? 1 : 0, rule.is_signal_frame ? 1 : 0};
  shape.reserve(shape.size() + rule.saved.size());
  for (const auto& saved : rule.saved) {
    if (!saved.expression.empty()) return {};
    shape.push_back(i64{saved.offset} * 256 + saved.number);
  }
  return shape;
}
}  // namespace

UnwindRules::UnwindRules(MemoryBudget& budget, DsoReader& reader)
    : budget_(budget), reader_(reader), recent_(budget, 2 * kMiB), charge_(budget, Owner::caches) {
  clear();
}

void UnwindRules::clear() {
  recent_.clear();
  // The answers that are only a code come first, each at the index of its code.
  answers_ = {};
  for (u8 code = 0; code <= static_cast<u8>(Code::arm64_signal_return); ++code)
    answers_.push_back({static_cast<Code>(code), {}});
  by_place_ = decltype(by_place_)();
  by_shape_ = decltype(by_shape_)();
  rule_bytes_ = 0;
  charge_.set(0);
}

u32 UnwindRules::find(const AddressSpace& maps, u64 address, unsigned register_count) {
  if (charge_.bytes() > budget_.share(Owner::caches) / 4) clear();
  u32 index = static_cast<u32>(Code::unmapped);
  if (const Map* map = maps.find(address);
      map != nullptr && (map->protection & formats::MmapRecord::kExecute) != 0) {
    const auto [known, is_new] = by_place_.try_emplace({map->dso->serial, map->offset_of(address)});
    if (is_new) {
      known->second = compile(*map->dso, map->offset_of(address), register_count);
      charge_.set(rule_bytes_ + table_bytes(by_place_) + table_bytes(by_shape_));
    }
    index = known->second;
  }
  recent_.entry(maps.stamp(), address) = {address, maps.stamp(), index};
  return index;
}

u32 UnwindRules::compile(Dso& dso, u64 offset, unsigned register_count) {
  if (register_count == kArm64Registers && dso.kind == DsoKind::vdso) {
    // The lookup is of the byte before a return address, or of either instruction if interrupted.
    const u64 word = formats::align_up(offset, 4);
    for (const u64 start : {word, word - 4}) {
      if (start <= word && reader_.has_bytes_at(dso, start, formats::as_bytes(kArm64SignalReturn)))
        return static_cast<u32>(Code::arm64_signal_return);
    }
  }
  auto rule = reader_.frame_rule_at(dso, offset, register_count);
  if (!rule) {
    if (dso.kind == DsoKind::file && !reader_.open(dso).file)
      return static_cast<u32>(Code::without_file);
    return static_cast<u32>(reader_.is_in_plt(dso, offset) ? Code::plt_stub : Code::without_rule);
  }
  const auto index = static_cast<u32>(answers_.size());
  if (auto shape = shape_of(*rule); !shape.empty()) {
    const auto [known, is_new] = by_shape_.try_emplace(std::move(shape), index);
    if (!is_new) return known->second;
  }
  rule_bytes_ += 2 * rule->memory_use();
  answers_.push_back({Code::with_rule, std::move(*rule)});
  return index;
}
}  // namespace pipex::pipeline
