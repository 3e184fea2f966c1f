#include "pipeline/profile/files/file_formats.h"

#include "formats/pprof_reader.h"
#include "formats/text/json_reader.h"
#include "formats/text/script_lines.h"
#include "pipeline/io/spool.h"
#include "pipeline/profile/files/imports.h"

namespace pipex::pipeline {
namespace {

using formats::is_json_with_key;
using Holds = FileFormat::Holds;
using namespace std::string_view_literals;

// Gathers the file, and then has it read.
template <auto read_file>
class SpooledImport final : public FileImport {
 public:
  explicit SpooledImport(StackImporter& importer)
      : importer_(importer), spool_(importer.budget()) {}

  void feed(Bytes piece) override { spool_.append(piece); }
  Result finish(Ending ending) override { return read_file(*spool_.finish(), importer_, ending); }

 private:
  StackImporter& importer_;
  Spool spool_;
};

template <auto read_file>
std::unique_ptr<FileImport> start_spooled(StackImporter& importer) {
  return std::make_unique<SpooledImport<read_file>>(importer);
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts,
                             [text](std::string_view one) { return text.starts_with(one); });
}

bool is_legacy_pprof(std::string_view start) {
  return starts_with_any(
      start, {"heap profile: ", "goroutine profile: total ", "threadcreate profile: total ",
              "--- contention", "--- mutex:", "--- threadz", "--- heapz", "--- symbol",
              "\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0"sv});
}

// Tried in order; the first format that recognises a file is used.
constexpr std::array<FileFormat, 11> kFileFormats{{
    {.name = "legacy pprof profile",
     .recognises = is_legacy_pprof,
     .how_to_convert = "convert it with `go tool pprof -proto PROGRAM FILE >profile.pb.gz`"},
    {.name = "Java Flight Recorder file",
     .recognises = [](std::string_view start) { return start.starts_with("FLR\0"sv); },
     .how_to_convert = "convert it with async-profiler's `jfrconv -o collapsed FILE out.folded`"},
    {.name = "callgrind file",
     .recognises =
         [](std::string_view start) {
           return starts_with_any(start, {"# callgrind format", "version: 1\n", "events: "});
         },
     .how_to_convert = "open it in speedscope, and export it from there"},
    {.name = "Chrome trace",
     .recognises = [](std::string_view start) { return is_json_with_key(start, {"traceEvents"}); },
     .how_to_convert = "open it in speedscope, and export it from there"},
    {.name = "Firefox profile",
     .recognises = [](std::string_view start) { return is_json_with_key(start, {"meta"}); },
     .how_to_convert =
         "export the recording as pprof, or open it in speedscope and export it from there"},
    {.name = "V8 heap profile, or a CPU profile in V8's oldest layout",
     .recognises = [](std::string_view start) { return is_json_with_key(start, {"head"}); },
     .how_to_convert = "open it in speedscope, and export it from there"},
    {"speedscope file",
     [](std::string_view start) {
       return is_json_with_key(start, {"$schema", "shared", "profiles"});
     },
     start_spooled<read_speedscope>,
     {Holds::threads, Holds::modules}},
    {"V8 CPU profile",
     [](std::string_view start) {
       return is_json_with_key(start, {"nodes", "samples", "timeDeltas"});
     },
     start_spooled<read_v8>,
     {Holds::counts, Holds::modules}},
    {"pprof file",
     [](std::string_view start) {
       return formats::PprofReader::recognises(formats::as_bytes(start));
     },
     start_spooled<read_pprof>,
     {Holds::counts, Holds::threads, Holds::modules, Holds::lines, Holds::addresses, Holds::labels,
      Holds::losses}},
    {"text file from perf script",
     formats::is_script_text,
     start_script_import,
     {Holds::counts, Holds::threads, Holds::modules, Holds::lines}},
    {"folded file", [](std::string_view) { return true; }, start_folded_import},
}};

}  // namespace

const FileFormat& format_of_file(std::string_view start) {
  return *std::ranges::find_if(
      kFileFormats, [start](const FileFormat& format) { return format.recognises(start); });
}

bool is_folded(const FileFormat& format) { return &format == &kFileFormats.back(); }

}  // namespace pipex::pipeline
