#include "test/support/stream_builder.h"

#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <ctime>

namespace pipex::test {
namespace field = formats::field;
using formats::FieldWriter;

namespace {
constexpr u64 kFileMagic = 0x32454c4946524550;

void put_words(FieldWriter& out, const std::vector<u64>& words) {
  for (const u64 word : words) out.put(word);
}
}  // namespace

StreamBuilder::StreamBuilder(const Options& options) : options_(options) {
  raw(RecordType::attr, 0, fields().put_bytes(attr(options.type, options.config)).put(u64{1}));
  head_ = std::string(formats::as_text(fields().put(kFileMagic).put(u64{16}).bytes())) +
          std::exchange(records_, "");
}

Buffer StreamBuilder::attr(u32 type, u64 config) const {
  u64 flags = 0;
  for (unsigned bit = 0; bit < 64; ++bit)
    flags |= (((options_.flags | 1U << 18) >> bit) & 1)
             << (options_.foreign != formats::kHostIsBigEndian ? 63 - bit : bit);
  auto out = fields();
  out.put(type).put(options_.attr_size).put(config).put(u64{1});
  out.put(field::kIdentifier | field::kIp | field::kTid | field::kTime | field::kPeriod |
          options_.fields)
      .put(options_.read_format)
      .put(flags);
  out.put_zeros(24)
      .put(options_.branch_type)
      .put(options_.user_registers)
      .put(u32{(options_.fields & formats::field::kStackUser) != 0 ? 8192U : 0U})
      .put(i32{CLOCK_MONOTONIC})
      .put(options_.interrupt_registers);
  Buffer bytes = out.take();
  bytes.resize(options_.attr_size);
  return bytes;
}

StreamBuilder& StreamBuilder::raw(RecordType type, u16 misc, const FieldWriter& body) {
  records_ += formats::as_text(fields()
                                   .put(static_cast<u32>(type))
                                   .put(misc)
                                   .put(static_cast<u16>(8 + body.size()))
                                   .put_bytes(body.bytes())
                                   .bytes());
  return *this;
}

StreamBuilder& StreamBuilder::side(RecordType type, u16 misc, FieldWriter body, i32 pid,
                                   bool has_time) {
  body.put(pid).put(pid).put(has_time ? clock_ += 1000 : 0);
  if ((options_.fields & field::kCpu) != 0) body.put(u64{0});
  return raw(type, misc, body.put(u64{1}));
}

StreamBuilder& StreamBuilder::event(const std::string& name, u64 config, u32 type) {
  raw(RecordType::attr, 0, fields().put_bytes(attr(type, config)).put(++last_id_));
  return raw(RecordType::event_update, 0,
             fields().put(formats::event_update::kName).put(last_id_).put_name(name));
}

StreamBuilder& StreamBuilder::feature(u32 number, const std::string& text) {
  return raw(RecordType::feature, 0, fields().put(u64{number}).put_sized_text(text));
}

StreamBuilder& StreamBuilder::feature(u32 number, const FieldWriter& body) {
  return raw(RecordType::feature, 0, fields().put(u64{number}).put_bytes(body.bytes()));
}

StreamBuilder& StreamBuilder::group(const std::string& name, u32 leader, u32 size) {
  return feature(formats::feature::kGroups,
                 fields().put(u32{1}).put_sized_text(name).put(leader).put(size));
}

StreamBuilder& StreamBuilder::tracepoint(const std::string& system, const std::string& format) {
  auto out = fields();
  const auto put_text = [&out](std::string_view text) -> FieldWriter& {
    return out.put_bytes(formats::as_bytes(text)).put_zeros(1);
  };
  put_text("\x17\x08\x44tracing0.6").put<u8>(options_.foreign != formats::kHostIsBigEndian ? 1 : 0);
  out.put(u8{8}).put(u32{4096});  // The sizes of a long and of a page.
  put_text("header_page").put(u64{0});
  put_text("header_event").put(u64{0});
  out.put(u32{0}).put(u32{1});  // No formats of ftrace, and one system.
  put_text(system).put(u32{1}).put(u64{format.size()}).put_bytes(formats::as_bytes(format));
  out.put(u32{0}).put(u32{0}).put(u64{0}).pad_to(8);  // No kallsyms, printk formats or commands.
  raw(RecordType::tracing_data, 0, fields().put(static_cast<u32>(out.size())).put(u32{0}));
  records_ += formats::as_text(out.bytes());
  return *this;
}

StreamBuilder& StreamBuilder::sample(const SampleFields& given) {
  const auto has = [this](u64 bits) { return (options_.fields & bits) != 0; };
  auto out = fields();
  clock_ += 1000;
  out.put(given.id)
      .put(given.ip)
      .put(given.pid)
      .put(given.tid != 0 ? given.tid : given.pid)
      .put(given.time != 0 ? given.time : clock_);
  if (has(field::kAddr)) out.put(given.address);
  if (has(field::kCpu)) out.put(given.cpu).put(u32{0});
  put_words(out.put(given.period), given.counters);
  std::vector<u64> chain = given.chain;
  if (chain.empty() && !has(field::kStackUser)) {
    chain = given.callers;
    chain.insert(chain.begin(), {formats::context::kUser, given.ip});
  }
  if (has(field::kCallchain)) put_words(out.put(u64{chain.size()}), chain);
  if (has(field::kRaw)) {
    out.put(static_cast<u32>(formats::align_up(given.raw.size() + 4, 8) - 4));
    out.put_bytes(formats::as_bytes(given.raw)).pad_to(8);
  }
  if (has(field::kBranchStack)) put_words(out.put(u64{given.branches.size() / 3}), given.branches);
  if (has(field::kRegsUser)) put_words(out.put(u64{2}), given.registers);
  if (has(field::kStackUser)) put_words(out.put(u64{8 * given.stack.size()}), given.stack);
  if (!given.stack.empty()) out.put(u64{8 * given.stack.size()});
  if (has(field::kWeight | field::kWeightStruct)) out.put(given.weight);
  if (has(field::kDataSource)) out.put(given.data_source);
  if (has(field::kRegsIntr)) put_words(out.put(u64{2}), given.interrupt_registers);
  if (has(field::kPhysAddr)) out.put(given.physical_address);
  if (has(field::kCgroup)) out.put(given.cgroup);
  if (has(field::kDataPageSize)) out.put(given.data_page_size);
  if (has(field::kCodePageSize)) out.put(given.code_page_size);
  return raw(RecordType::sample, static_cast<u16>(given.mode), out);
}

StreamBuilder& StreamBuilder::map(const MapFields& given) {
  auto out = fields();
  out.put(given.pid).put(given.pid).put(given.start).put(given.size).put(given.offset);
  u16 misc = static_cast<u16>(CpuMode::user) |
             ((given.protection & 4) != 0 ? 0 : formats::misc::kMmapData);
  struct stat status {};
  if (given.build_id.empty()) {
    ::stat(given.path.c_str(), &status);
    out.put<u32>(major(status.st_dev))
        .put<u32>(minor(status.st_dev))
        .put<u64>(given.inode != 0 ? given.inode : status.st_ino)
        .put(given.generation);
  } else {
    misc |= formats::misc::kMmapBuildId;
    out.put(static_cast<u8>(given.build_id.size()))
        .put_zeros(3)
        .put_bytes(formats::as_bytes(given.build_id))
        .put_zeros(20 - given.build_id.size());
  }
  return side(RecordType::mmap2, misc, out.put(given.protection).put(u32{2}).put_name(given.path),
              given.pid);
}

StreamBuilder& StreamBuilder::kernel(u64 start, u64 size, const std::string& name, CpuMode mode) {
  auto out = fields();
  out.put(mode == CpuMode::kernel ? -1 : 0)
      .put(0)
      .put(start)
      .put(size)
      .put(name.ends_with("_text") ? start : 0)
      .put_name(name);
  return side(RecordType::mmap, static_cast<u16>(mode), out, 0, false);
}

StreamBuilder& StreamBuilder::comm(i32 pid, const std::string& name, bool is_exec) {
  return side(RecordType::comm, is_exec ? formats::misc::kExec : 0,
              fields().put(pid).put(pid).put_name(name), pid);
}

StreamBuilder& StreamBuilder::fork(i32 pid, i32 parent, i32 tid) {
  return side(RecordType::fork, 0,
              fields().put(pid).put(parent).put(tid != 0 ? tid : pid).put(parent).put(clock_),
              parent);
}

StreamBuilder& StreamBuilder::exit(i32 pid, i32 tid) {
  return side(RecordType::exit, 0,
              fields().put(pid).put(1).put(tid != 0 ? tid : pid).put(1).put(clock_), pid);
}

// In the old form, padded and with no length.
StreamBuilder& StreamBuilder::build_id(const std::string& id, const std::string& path,
                                       CpuMode mode) {
  return raw(
      RecordType::build_id, static_cast<u16>(mode),
      fields().put(-1).put_bytes(formats::as_bytes(id)).put_zeros(24 - id.size()).put_name(path));
}

std::string StreamBuilder::pipe() const { return head_ + records_; }

std::string StreamBuilder::file(bool finished, const std::map<u32, std::string>& features) const {
  const u64 entry_size = options_.attr_size + 16;
  const u64 data_offset = 112 + entry_size;
  u64 bitmap = 0;
  for (const auto& [number, body] : features) bitmap |= u64{1} << number;
  auto out = fields();
  put_words(out, {kFileMagic, 104, entry_size, 112, entry_size, data_offset,
                  finished ? records_.size() : 0, 0, 0, bitmap, 0, 0, 0, 1});
  out.put_bytes(attr(options_.type, options_.config))
      .put(u64{104})
      .put(u64{8})
      .put_bytes(formats::as_bytes(records_));
  u64 offset = out.size() + 16 * features.size();
  for (const auto& [number, body] : features)
    put_words(out, {std::exchange(offset, offset + body.size()), body.size()});
  for (const auto& [number, body] : features) out.put_bytes(formats::as_bytes(body));
  return std::string(formats::as_text(out.bytes()));
}
}  // namespace pipex::test
