#pragma once
#include "formats/jitdump.h"
#include "formats/text/lines.h"
#include "pipeline/binaries/symbol_options.h"
#include "pipeline/core/interval_map.h"
#include "pipeline/core/messages.h"
#include "pipeline/recording/recording.h"
#include "pipeline/symbols/dso_cache.h"

namespace pipex::pipeline {
struct JitFunction {
  std::string name;
  u64 serial = 0;
  u64 start = 0;
  std::vector<formats::JitdumpRecord::Line> lines;  // Addresses count from `start`.
};

// The names of one process's generated code, from its jitdump and its perf map. Both files are
// followed as they grow. A jitdump is replayed up to each sample's time; a perf map has no times,
// so its latest line for an address wins.
class JitCode {
 public:
  struct Surroundings {
    const Recording& recording;
    MemoryBudget& budget;
    Messages& messages;
    DsoCache& dsos;  // For serial numbers.
    const SymbolOptions& options;
  };

  JitCode(const Surroundings& surroundings, i32 pid);

  // The files are looked at again only when `epoch` has changed.
  const JitFunction* find(u64 address, u64 time, const std::string& dump_path, u64 epoch);
  u64 serial() const { return serial_; }
  bool has_any_file() const { return map_.offset > 0 || dump_.offset > 0; }

 private:
  struct Range {
    u64 start = 0, end = 0;
    std::shared_ptr<const JitFunction> function;
    void move_start_to(u64 address) { start = address; }
  };
  struct Followed {
    u64 offset = 0;
    std::optional<u64> exhausted_in;  // The epoch in which its end was last seen.
    bool is_broken = false;
    IntervalMap<Range> ranges;
  };
  void read_map();
  void replay_dump(const std::string& path, u64 time);
  std::optional<formats::JitdumpRecord> read_dump_record(const std::string& path);
  Bytes dump_bytes(const std::string& path, std::size_t size);
  u64 sample_time_of(u64 dump_time) const;
  void apply(formats::JitdumpRecord record);
  void add(Followed& to, JitFunction function, u64 size);

  Surroundings around_;
  i32 pid_;
  u64 serial_;
  std::string map_path_;
  formats::LineSplitter map_lines_;
  Followed map_, dump_;
  std::optional<formats::JitdumpHeader> dump_header_;
  Buffer dump_window_;
  u64 dump_window_offset_ = 0;
  std::optional<formats::JitdumpRecord> next_record_;
  std::vector<formats::JitdumpRecord::Line> next_lines_;
  u64 bytes_added_ = 0, ranges_added_ = 0;
  Charge charge_;
};
}  // namespace pipex::pipeline
