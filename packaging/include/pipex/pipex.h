// Reads perf recordings into profiles, with the chain that pipex's commands use.
//
//   pipex::Engine engine;
//   pipex::Profile profile = engine.read("a.data");
//   profile.merge(engine.read("b.data"));
//   profile.write("both.svg");
//
// Errors are exceptions derived from std::runtime_error, whose text names the cause. Names come
// from recordings and binaries, so they may hold any bytes. Structs may gain fields at their ends.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace pipex {

// One function of a stack. Its texts are empty where they are not known.
struct StackFrame {
  std::string_view function;
  std::string_view module, build_id;  // The path of its binary, and the ID in hexadecimal.
  std::string_view file;
  std::uint32_t line = 0;
  std::optional<std::uint64_t> address = {};  // In the ELF file, if that was found.
  bool is_inlined = false;                    // In the frame that follows.
  bool is_in_kernel = false;
};

// One sample, or in a profile the sum of all with the same event, thread and stack. Its string
// views and span are valid only during the call that receives it.
struct Samples {
  std::string_view event, command;
  std::int32_t pid = -1, tid = -1;
  std::span<const StackFrame> stack;  // Leaf first, and never empty.
  std::uint64_t count = 0, period = 0;
};

// A stage of your own. It sees each selected sample, in time order, before the profile does. That
// makes reading slower, since every sample must then be named.
class SampleStage {
 public:
  struct Moment {
    std::uint64_t time_ns = 0;
    std::int32_t cpu = -1;  // If it was not recorded.
  };

  virtual ~SampleStage() = default;
  // Returning false keeps the sample from later stages and from the profile.
  virtual bool on_sample(const Samples& sample, const Moment& moment) = 0;
  // Called at the end of the recording, even if it is damaged.
  virtual void on_end() {}
};

// As the flags of the same names.
struct RecordingOptions {
  std::string symfs = {}, kallsyms = {}, vmlinux = {};
  std::string buildid_dir = {};  // If empty, $PERF_BUILDID_DIR or else ~/.debug.
  bool demangle = true, inlines = true;
  // An empty list selects all.
  std::vector<std::int32_t> pids = {}, tids = {};
  std::vector<std::string> comms = {}, dsos = {}, symbols = {};
  std::vector<std::reference_wrapper<SampleStage>> stages = {};
};

// Samples summed by event, thread and stack. It needs neither its recording nor the binaries, and
// may outlive its engine. It counts against the engine's memory limit while it lives.
class Profile {
 public:
  struct Event {
    std::string name;
    std::string unit;  // Of periods: "nanoseconds" or "count".
    std::uint64_t count = 0, period = 0;
  };
  enum class Format { by_ending, folded, flame_graph, pprof };

  Profile(Profile&&) noexcept;
  Profile& operator=(Profile&&) noexcept;
  ~Profile();

  // With the sums of the samples that it holds.
  std::vector<Event> events() const;
  std::uint64_t lost_samples() const;
  void for_each(const std::function<void(const Samples&)>& visit) const;

  // Events of one name are summed, and the others are kept apart.
  void merge(const Profile& other);
  // As `pipex export`: it writes `event`, or else the first that has samples, and replaces a file
  // only once the new one is whole. The path "-" is standard output.
  void write(const std::string& path, Format format = Format::by_ending,
             const std::string& event = {}) const;

 private:
  friend class Engine;
  struct State;
  explicit Profile(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

// A recording that is cut short or damaged. The text gives the byte offset.
class DamagedRecording : public std::runtime_error {
 public:
  DamagedRecording(const std::string& what, Profile salvaged)
      : std::runtime_error(what), salvaged_(std::make_shared<Profile>(std::move(salvaged))) {}
  // All that came before the damage.
  Profile& salvaged() const { return *salvaged_; }

 private:
  std::shared_ptr<Profile> salvaged_;
};

// One memory budget and one pool of workers, for any number of recordings. Several threads may read
// at once, and a stage may read another recording.
class Engine {
 public:
  struct Options {
    std::uint64_t memory_limit = 0;  // In bytes, 32 MiB or more. Zero for the commands' default.
    unsigned jobs = 0;               // Zero for the CPUs that the process may use.
    // Gets each warning, on the thread that reads or writes. If empty, they go to standard error.
    std::function<void(const std::string& line)> on_warning = {};
  };

  Engine();
  explicit Engine(Options options);

  // `path` is a file, a directory or "-", in any of perf's formats. Throws DamagedRecording too.
  Profile read(const std::string& path, const RecordingOptions& options = {}) const;

 private:
  friend class Profile;
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace pipex
