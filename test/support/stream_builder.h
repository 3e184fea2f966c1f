#pragma once
#include <map>
#include <string>
#include <vector>

#include "formats/field_writer.h"
#include "formats/perf/constants.h"

namespace pipex::test {
using formats::CpuMode;
using formats::RecordType;

// Builds a recording field by field, without the encoders under test. Time advances by itself.
class StreamBuilder {
 public:
  struct Options {
    u64 fields = 0;  // Beyond identifier, IP, TID, time and period.
    bool foreign = false;
    u64 flags = 0;  // Beyond sample_id_all.
    u32 attr_size = 128;
    u64 read_format = 0, branch_type = 0, user_registers = 0, interrupt_registers = 0;
    u32 type = 1;    // The first event's.
    u64 config = 0;  // The first event's.
  };
  struct SampleFields {
    i32 pid = 7, tid = 0;
    u64 ip = 0, time = 0, period = 1, id = 1, address = 0;
    CpuMode mode = CpuMode::user;
    std::vector<u64> callers = {};
    std::vector<u64> chain = {};     // Takes the place of the marker, `ip` and `callers`.
    std::vector<u64> counters = {};  // The read block, as it is.
    std::vector<u64> branches = {};  // Three words each.
    std::vector<u64> registers = {}, stack = {};
    u32 cpu = 0;
    std::string raw = {};
    u64 weight = 0, data_source = 0;
    std::vector<u64> interrupt_registers = {};
    u64 physical_address = 0, data_page_size = 0, code_page_size = 0, cgroup = 0;
  };
  struct MapFields {
    i32 pid = 7;
    u64 start = 0, size = 0, offset = 0;
    std::string path;
    u32 protection = 5;
    std::string build_id = {};  // As bytes.
    u64 inode = 0;              // Zero for the file's own.
    u64 generation = 0;
  };

  StreamBuilder() : StreamBuilder(Options{}) {}
  explicit StreamBuilder(const Options& options);

  // The first event, cpu-clock, has the ID 1; each call adds one with the next ID.
  StreamBuilder& event(const std::string& name, u64 config = 0, u32 type = 1);
  StreamBuilder& feature(u32 number, const std::string& text);
  StreamBuilder& feature(u32 number, const formats::FieldWriter& body);
  // Groups `size` events, from the one at the index `leader`.
  StreamBuilder& group(const std::string& name, u32 leader, u32 size);
  // Tracing data with one format, given as tracefs has it.
  StreamBuilder& tracepoint(const std::string& system, const std::string& format);
  StreamBuilder& sample(const SampleFields& fields);
  StreamBuilder& map(const MapFields& fields);
  StreamBuilder& kernel(u64 start, u64 size, const std::string& name = "[kernel.kallsyms]_text",
                        CpuMode mode = CpuMode::kernel);
  StreamBuilder& comm(i32 pid, const std::string& name, bool is_exec = false);
  StreamBuilder& fork(i32 pid, i32 parent, i32 tid = 0);
  StreamBuilder& exit(i32 pid, i32 tid = 0);
  StreamBuilder& build_id(const std::string& id, const std::string& path,
                          CpuMode mode = CpuMode::user);
  // The time of the next record.
  StreamBuilder& at(u64 time) {
    clock_ = time - 1000;
    return *this;
  }
  StreamBuilder& round() { return raw(RecordType::finished_round, 0, fields()); }
  // A kernel record, which gets a trailer; and any record, as it is.
  StreamBuilder& side(RecordType type, u16 misc, formats::FieldWriter body, i32 pid = 7,
                      bool has_time = true);
  StreamBuilder& raw(RecordType type, u16 misc, const formats::FieldWriter& body);
  formats::FieldWriter fields() const { return formats::FieldWriter(options_.foreign); }

  std::string pipe() const;
  // With the first event only.
  std::string file(bool finished = true, const std::map<u32, std::string>& features = {}) const;
  const std::string& records() const { return records_; }
  u64 now() const { return clock_; }

 private:
  Buffer attr(u32 type, u64 config) const;

  Options options_;
  std::string head_, records_;
  u64 clock_ = 1'000'000'000, last_id_ = 1;
};
}  // namespace pipex::test
