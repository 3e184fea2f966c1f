#include "pipeline/symbols/unwind_rules.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <deque>
#include <mutex>

#include "formats/elf/plt.h"
#include "pipeline/core/spinning.h"
#include "pipeline/symbols/frame_tables.h"

namespace pipex::pipeline {
namespace {
constexpr unsigned kArm64Registers = 32, kAmd64Registers = 16, kAmd64StackPointer = 7;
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

std::optional<formats::FrameRule> frame_rule_at(DsoFiles& files, Dso& dso, u64 offset,
                                                unsigned register_count) {
  if (dso.kind != DsoKind::file && dso.kind != DsoKind::vdso) return std::nullopt;
  const auto read_rule = [&](DsoContents& contents) -> std::optional<formats::FrameRule> {
    if (!contents.binary) throw formats::UnusableFile(files.open(dso).problem);
    const auto address = contents.binary->address_of(offset);
    if (!address) return std::nullopt;
    if (!contents.frames) contents.frames = std::make_shared<FrameTables>(files.storage());
    const auto frames = contents.frames;
    const auto find_debug_file = [&] { return files.debug_file_of(dso, contents).get(); };
    auto rule = frames->rule_at(*contents.binary, find_debug_file, *address, register_count);
    contents.frames = frames;
    return rule;
  };
  return files.read(dso, files.problems.unwind_tables, read_rule);
}

bool is_in_plt(const formats::ElfFile& binary, u64 offset) {
  const auto address = binary.address_of(offset);
  return address && formats::find_plt_section(binary, *address) != nullptr;
}

bool is_arm64_signal_return(const formats::ElfFile& binary, u64 offset) {
  const Bytes code = formats::as_bytes(kArm64SignalReturn);
  return offset + code.size() <= binary.source().size() &&
         std::ranges::equal(binary.source().read(offset, code.size()), code);
}

// glibc's clone and clone3 have no rules for these instructions, since both threads run them:
// "syscall; test %rax,%rax; jl error; jz child; ret".
bool is_in_x86_clone_call(const formats::ElfFile& binary, u64 offset) {
  constexpr std::string_view kToJump = "\x0f\x05\x48\x85\xc0\x7c", kAfterJump = "\x74\x01\xc3";
  constexpr u64 kReach = kToJump.size() + kAfterJump.size();
  if (offset < kReach || offset + kReach >= binary.source().size()) return false;
  const Buffer bytes = binary.source().read(offset - kReach, 2 * kReach + 1);
  const std::string_view code = formats::as_text(bytes);
  const std::size_t start = code.find(kToJump);
  return start <= kReach && code.substr(start + kToJump.size() + 1).starts_with(kAfterJump);
}

std::optional<UnwindRules::Answer> go_answer_at(formats::GoFunctions& go, u64 address,
                                                bool is_amd64) {
  using Code = UnwindRules::Code;
  const auto function = go.function_at(address);
  if (!function) return std::nullopt;
  const bool switches_stack = go.switches_stack(*function);
  const std::string name = switches_stack ? go.name_of(*function) : "";
  formats::FrameRule rule;
  // Before Go 1.21, a callback from C seems to return to the very start of the function after
  // mcall. As with a signal's trampoline, nothing has called that.
  rule.is_signal_frame = is_amd64 && name == "runtime.mcall" &&
                         go.function_at(address + 1).value_or(*function).start == address + 1;
  // The scheduler runs below these two, while the goroutine that called them may run elsewhere.
  const bool schedules = name == "runtime.mcall" || name == "runtime.morestack";
  rule.is_outermost = go.is_outermost(*function) || (schedules && !rule.is_signal_frame);
  if (rule.is_outermost) return {{Code::with_rule, rule}};
  // A callback builds a frame that leads back to the call into C.
  if (switches_stack && !schedules && name != "runtime.cgocallback") return Code::go_stack_switch;
  const auto size =
      rule.is_signal_frame ? std::optional(u32{0}) : go.frame_size_at(*function, address);
  if (!size || !is_amd64) return std::nullopt;
  rule.base_register = kAmd64StackPointer;
  rule.base_offset = i64{*size} + 8;
  rule.return_register = kAmd64Registers;
  rule.saved = {{kAmd64Registers, -8, {}}};
  return {{Code::with_rule, rule}};
}

// Go's function table survives stripping, and marks the functions for which the unwind tables give
// a wrong caller.
std::optional<UnwindRules::Answer> go_answer_at(DsoFiles& files, Dso& dso, u64 offset,
                                                unsigned register_count) {
  if (dso.kind != DsoKind::file) return std::nullopt;
  Problems ignored;  // Without the function table, the unwind tables still serve.
  return files.read(dso, ignored, [&](DsoContents& contents) {
    formats::GoFunctions* go = DsoFiles::go_functions_of(contents);
    const auto address = go != nullptr ? contents.binary->address_of(offset) : std::nullopt;
    return address ? go_answer_at(*go, *address, register_count == kAmd64Registers) : std::nullopt;
  });
}

UnwindRules::Answer compile_answer(DsoFiles& files, Dso& dso, u64 offset, unsigned register_count) {
  using Code = UnwindRules::Code;
  const auto in_binary = [&](auto test, u64 at) {
    return files.read(dso, files.problems.unwind_tables, [&](DsoContents& contents) {
      return contents.binary && test(*contents.binary, at);
    });
  };
  if (register_count == kArm64Registers && dso.kind == DsoKind::vdso) {
    // The lookup is of the byte before a return address, or of either instruction if interrupted.
    const u64 word = formats::align_up(offset, 4);
    for (const u64 start : {word, word - 4}) {
      if (start <= word && in_binary(is_arm64_signal_return, start))
        return {Code::arm64_signal_return, {}};
    }
  }
  if (auto answer = go_answer_at(files, dso, offset, register_count)) return std::move(*answer);
  if (auto rule = frame_rule_at(files, dso, offset, register_count))
    return {Code::with_rule, std::move(*rule)};
  if (dso.kind != DsoKind::file) return {Code::without_rule, {}};
  if (!files.open(dso).file) return {Code::without_file, {}};
  if (register_count == kAmd64Registers && in_binary(is_in_x86_clone_call, offset))
    return {Code::x86_clone_call, {}};
  return {in_binary(is_in_plt, offset) ? Code::plt_stub : Code::without_rule, {}};
}
}  // namespace

// The answers by DSO and offset, for all threads. They never move.
class UnwindRules::Store {
 public:
  explicit Store(MemoryBudget& budget) : charge_(budget, Owner::caches) {}

  const Answer& unmapped() const { return unmapped_; }

  const Answer* find(u64 serial, u64 offset, unsigned register_count) {
    std::unique_lock lock(mutex_);
    if (const auto known = by_place_.find({serial, offset}); known != by_place_.end())
      return known->second;
    const auto open = open_tables_.find(serial);
    if (open == open_tables_.end()) return nullptr;
    const auto tables = open->second.tables.lock();
    const auto address = formats::address_of(open->second.segments, offset);
    lock.unlock();
    auto rule = tables && address ? tables->open_rule_at(*address, register_count) : std::nullopt;
    return rule ? &add(serial, offset, {Code::with_rule, std::move(*rule)}) : nullptr;
  }

  const Answer& add(u64 serial, u64 offset, Answer answer) {
    auto shape = answer.code == Code::with_rule ? shape_of(answer.rule)
                                                : std::vector{static_cast<i64>(answer.code)};
    const std::lock_guard lock(mutex_);
    const Answer* own = nullptr;
    const Answer*& kept = shape.empty() ? own : by_shape_[std::move(shape)];
    if (kept == nullptr) {
      rule_bytes_ += sizeof(answer) + 2 * answer.rule.memory_use();
      kept = &answers_.emplace_back(std::move(answer));
    }
    by_place_.try_emplace({serial, offset}, kept);
    charge_.set(rule_bytes_ + table_bytes(by_place_) + table_bytes(by_shape_) +
                table_bytes(open_tables_));
    return *kept;
  }

  // Lets views query the DSO's unwind tables directly until it is evicted. Not for Go binaries,
  // whose function table must be checked first.
  void note_tables(const Dso& dso) {
    if (dso.kind != DsoKind::file || !dso.contents || !dso.contents->frames ||
        !dso.contents->binary || dso.contents->go_functions.get())
      return;
    const std::lock_guard lock(mutex_);
    OpenTables& open = open_tables_[dso.serial];
    if (open.segments.empty()) rule_bytes_ += vector_bytes(dso.contents->binary->segments());
    open = {dso.contents->frames, dso.contents->binary->segments()};
  }

  u64 memory_use() {
    const std::lock_guard lock(mutex_);
    return charge_.bytes();
  }

 private:
  struct OpenTables {
    std::weak_ptr<FrameTables> tables;
    std::vector<formats::ElfSegment> segments;
  };

  const Answer unmapped_;
  SpinningMutex<> mutex_;
  std::deque<Answer> answers_;
  boost::unordered_flat_map<std::pair<u64, u64>, const Answer*> by_place_;
  // Most functions have one of a few simple rules, which are kept once.
  boost::unordered_flat_map<std::vector<i64>, const Answer*> by_shape_;
  boost::unordered_flat_map<u64, OpenTables> open_tables_;  // By the DSO's serial.
  u64 rule_bytes_ = 0;
  Charge charge_;
};

UnwindRules::View::View(UnwindRules& rules)
    : rules_(rules), recent_(256 * kKiB), charge_(rules.budget_, Owner::caches) {}

void UnwindRules::View::begin() {
  store_ = rules_.current_store();
  if (cached_store_.lock() != store_) recent_.clear();
  cached_store_ = store_;
  recent_.prefetch_all();  // The stream has pushed it out of the CPU's cache since the last batch.
  charge_.set(recent_.memory_use());
}

const UnwindRules::Answer& UnwindRules::View::find(const AddressSpace& maps, u64 address,
                                                   unsigned register_count) {
  const Map* map = maps.find(address);
  const Answer* answer =
      map != nullptr && map->is_code()
          ? store_->find(map->dso->serial, map->offset_of(address), register_count)
          : &store_->unmapped();
  if (answer == nullptr) answer = &rules_.load(*store_, *map, address, register_count);
  return *recent_.put({address, maps.code_stamp()}, answer);
}

Buffer UnwindRules::View::code_before(const AddressSpace& maps, u64 address, u64 size) {
  const Map* map = maps.find(address);
  if (map == nullptr || map->dso->kind != DsoKind::file) return {};
  size = std::min(size, address - map->start);
  const auto lock = rules_.budget_.lock_evictable();
  DsoFiles& files = rules_.files_;
  return files.read(*map->dso, files.problems.unwind_tables, [&](DsoContents& contents) {
    return contents.binary ? contents.binary->source().read(map->offset_of(address) - size, size)
                           : Buffer();
  });
}

std::shared_ptr<UnwindRules::Store> UnwindRules::current_store() {
  const std::lock_guard lock(store_mutex_);
  if (!store_ || store_->memory_use() > budget_.quota(quotas::kUnwindRules))
    store_ = std::make_shared<Store>(budget_);
  return store_;
}

void UnwindRules::clear() {
  const std::lock_guard lock(store_mutex_);
  store_.reset();
}

const UnwindRules::Answer& UnwindRules::load(Store& store, const Map& map, u64 address,
                                             unsigned register_count) {
  const auto lock = budget_.lock_evictable();
  Answer answer = compile_answer(files_, *map.dso, map.offset_of(address), register_count);
  store.note_tables(*map.dso);
  return store.add(map.dso->serial, map.offset_of(address), std::move(answer));
}
}  // namespace pipex::pipeline
