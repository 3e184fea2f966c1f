#pragma once

#include "formats/dwarf/unwind_step.h"
#include "formats/jitdump.h"
#include "formats/text/lines.h"
#include "pipeline/binaries/jit_files.h"
#include "pipeline/core/messages.h"
#include "pipeline/recording/recording.h"
#include "pipeline/symbols/dso_cache.h"
#include "pipeline/symbols/jit_functions.h"

namespace pipex::pipeline {

// The names of one process's generated code, from its jitdump and its perf map. Both files are
// followed as they grow. A jitdump is replayed up to each sample's time; a perf map has no times,
// so its latest line for an address wins.
class JitCode {
 public:
  struct Parts {
    const Recording& recording;
    MemoryBudget& budget;
    Messages& messages;
    DsoCache& dsos;  // For serial numbers.
    const SymbolOptions& options;
    const RecordedHost& host;
    ScratchFile& scratch;
  };

  JitCode(const Parts& parts, std::shared_ptr<JitProcess> writer);

  // The ID of the function at `address`, unique in this process and cheaper than reading the
  // function. The files are checked for new data only when `epoch` has changed.
  std::optional<u64> number_at(u64 address, u64 time, const std::string& dump_path, u64 epoch);
  // The same by the perf map alone, which has no times.
  std::optional<u64> number_in_map(u64 address, u64 epoch);
  void warn_if_address_is_reused(u64 number) const;
  // It is good until the next call.
  const JitFunction& function(u64 number) {
    return (number % 2 == 0 ? map_ : dump_).functions[static_cast<u32>(number / 2)];
  }
  // From the unwind tables that the jitdump has for a function, or for one of Python's.
  std::optional<formats::FrameRule> rule_in(u64 number, u64 address, const formats::Abi& abi);
  u64 serial() const { return serial_; }
  bool has_any_file() const { return map_.offset > 0 || dump_.offset > 0; }
  // Why a file that is there is not used, if so.
  std::string_view problem() const { return problem_; }

 private:
  struct Followed {
    explicit Followed(const Storage& storage) : functions(storage) {}

    u64 offset = 0;
    std::optional<u64> exhausted_in;  // The epoch in which its end was last seen.
    bool is_broken = false;
    JitFunctions functions;
  };
  void read_map();
  void add_map_line(const formats::PerfMapLine& line);
  void replay_dump(const std::string& path, u64 time);
  std::optional<formats::JitdumpRecord> read_dump_record(const std::string& path);
  Bytes dump_bytes(const std::string& path, std::size_t size);
  u64 sample_time_of(u64 dump_time) const;
  void apply(formats::JitdumpRecord record);
  void spill();

  Parts parts_;
  JitFiles files_;
  std::shared_ptr<JitProcess> writer_;
  std::string_view problem_;
  u64 serial_;
  std::string map_path_;
  formats::LineSplitter map_lines_;
  Followed map_, dump_;
  u64 map_end_ = 0;              // The highest address in the map.
  std::vector<bool> is_reused_;  // By line of the map: whether it covers another function.
  std::optional<formats::JitdumpHeader> dump_header_;
  Buffer dump_window_;
  u64 dump_window_offset_ = 0;
  std::optional<formats::JitdumpRecord> next_record_;
  std::vector<formats::JitdumpRecord::Line> next_lines_;
  std::string next_eh_frame_;
  Charge charge_;
  MemoryBudget::Evictor evictor_;
};
}  // namespace pipex::pipeline
