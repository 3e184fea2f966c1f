#pragma once

#include "pipeline/binaries/archive.h"
#include "pipeline/binaries/binary_finder.h"
#include "pipeline/core/messages.h"
#include "pipeline/core/string_hash_map.h"
#include "pipeline/processes/first_map_uses.h"
#include "pipeline/processes/task_lookup.h"
#include "pipeline/recording/event_arena.h"
#include "pipeline/stage.h"
#include "pipeline/symbols/dso_cache.h"

namespace pipex::stages {
// Adds build IDs to a stream without changing how the next reader symbolizes it. The `*_on_use`
// modes and `Options::archive` need a process tracker before this stage.
class BuildIdInjector final : public pipeline::Stage {
 public:
  struct Parts {
    const pipeline::Recording& recording;
    pipeline::TaskLookup& tasks;
    pipeline::DsoCache& dsos;
    pipeline::BinaryFinder& finder;
    pipeline::MemoryBudget& budget;
    pipeline::Messages& messages;
  };
  enum class Mode : u8 {
    records_on_use,  // A BUILD_ID record before the first sample in each file.
    records_for_all,
    maps_on_use,  // Each map is held back until a sample uses it, and then written with its ID.
    maps_for_all,
  };
  struct Options {
    Mode mode = Mode::maps_on_use;
    bool reads_files = true;  // If not, only the IDs that the recording has are written.
    std::map<std::string, formats::BuildId> known_ids = {};  // By path; they override all others.
    std::string archive = {};
    bool is_archive_optional = false;  // If so, a failure to write it is only a warning.
  };

  BuildIdInjector(const Parts& parts, Options options);
  static bool needs_processes(const Options& options);
  pipeline::Contract contract() const override {
    using enum pipeline::Contract::Tracking;
    return {"build-id injector", follows_uses_ ? needed : any};
  }
  void on_batch(const pipeline::Batch& batch) override;
  void on_end() override;

 private:
  void use_archive(const std::function<void(pipeline::Archive&)>& use);
  void archive_generated_code(const pipeline::Event& event);
  void send_before(const pipeline::Event& event);
  void take_map(const pipeline::Event& event);
  std::shared_ptr<pipeline::Dso> dso_of(const pipeline::Event& event,
                                        const formats::MmapRecord& map);
  void on_first_use(const pipeline::Event& user, const pipeline::Map& map, formats::CpuMode mode);
  void write_map(const pipeline::Event& user, const pipeline::Map& map, formats::CpuMode mode);
  void write_id_record(pipeline::Dso& dso);
  formats::BuildId id_of(pipeline::Dso& dso);
  bool is_replaced(pipeline::Dso& dso);
  std::string path_of(pipeline::Dso& dso);

  Parts parts_;
  Options options_;
  bool follows_uses_;
  pipeline::FirstMapUses uses_;
  std::optional<pipeline::Archive> archive_;
  // The archive gets the runtime's own files, and not older copies of them.
  pipeline::SymbolOptions without_cache_;
  pipeline::JitFiles jit_files_{without_cache_, parts_.recording, parts_.finder.host()};
  std::pair<u32, u32> last_archived_;  // The serial of a thread, and the stamp of its maps.

  pipeline::StringHashMap<formats::BuildId> written_ids_{parts_.budget};  // By path and machine.
  pipeline::EventArena out_;
  std::span<const pipeline::Event> unsent_;  // The part of the batch that has not gone on yet.
};
}  // namespace pipex::stages
