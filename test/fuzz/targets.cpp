#include "test/fuzz/targets.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include "formats/jitdump.h"
#include "formats/perf/record_compressor.h"
#include "formats/text/folded.h"
#include "formats/text/symbol_lists.h"
#include "pipeline/recording/reader.h"
#include "pipeline/views/report/recording_text.h"
#include "pipeline/views/report/report_printer.h"
#include "stages/build_id_injector.h"
#include "stages/deferred_callchains.h"
#include "stages/histogram.h"
#include "stages/link_register_repair.h"
#include "stages/ordered_events.h"
#include "stages/process_tracker.h"
#include "stages/record_dumper.h"
#include "stages/script_printer.h"
#include "stages/symbolizer.h"
#include "stages/unwinder.h"
#include "stages/writer.h"
#include "test/support/stream_builder.h"

namespace pipex::test {
namespace {
formats::UniqueFd memory_file(Bytes contents) {
  formats::UniqueFd file(::memfd_create("input", MFD_CLOEXEC));
  pipeline::write_at(file.get(), 0, contents);
  return file;
}

// Reads a recording through every kind of stage. No file of this machine is looked at.
void fuzz_recording(Bytes input) {
  pipeline::MemoryBudget budget(32 * kMiB);
  pipeline::Messages messages([](const std::string&) {});
  pipeline::SymbolOptions options;
  options.symfs = options.kallsyms = "/nonexistent";
  pipeline::Session session(budget, messages, options);
  pipeline::Target target("/dev/null", budget);
  pipeline::ReportOptions shape;
  shape.columns = shape.order = {pipeline::find_column("overhead_children"),
                                 pipeline::find_column("pid"), pipeline::find_column("sym")};
  shape.children = shape.call_graph.callers_first = true;
  stages::ScriptPrinter::Options script;
  script.fields.apply("+addr,+data_src,+brstacksym,+uregs,+iregs,+misc");
  script.shown_records.set();

  pipeline::Chain chain;
  chain.add<stages::OrderedEvents>(session);
  chain.add<stages::DeferredCallchains>(session);
  chain.add<stages::ProcessTracker>(session);
  chain.add<stages::RecordDumper>(session, target.output());
  chain.add<stages::Unwinder>(session);
  chain.add<stages::LinkRegisterRepair>(session);
  chain.add<stages::Symbolizer>(session, stages::Symbolizer::Needs{true, true, true, true});
  chain.add<stages::ScriptPrinter>(session, script, target.output());
  chain.add<stages::Histogram>(
      session, stages::Histogram::Options{pipeline::detail::kStacks | pipeline::detail::kThread},
      [&](const pipeline::Profile& profile, const auto&, u64) {
        pipeline::print_report(session, profile, shape, target.output());
      });
  chain.add<stages::BuildIdInjector>(session, stages::BuildIdInjector::Options{});
  chain.add<stages::Writer>(session, target, stages::Writer::Options{});
  const auto file = memory_file(input);
  try {
    pipeline::read_recording(pipeline::Input::open(fmt::format("/proc/self/fd/{}", file.get())),
                             session, chain.head());
  } catch (const std::runtime_error&) {
    // A refusal is a fine answer.
  }
  pipeline::describe_header(session.recording);
}

// The first byte is the feature's number and the second its byte order.
void fuzz_feature(Bytes input) {
  if (input.size() < 2) return;
  pipeline::MemoryBudget budget(32 * kMiB);
  pipeline::Recording recording(budget);
  recording.add_event({}, 0);
  recording.origin.is_foreign = (std::to_integer<u8>(input[1]) & 1) != 0;
  Buffer body(input.begin() + 2, input.end());
  try {
    if (input[0] == std::byte{formats::feature::kBuildId})
      formats::decode_build_id_table(body, 0, recording.origin.is_foreign);
    recording.add_feature(std::to_integer<u32>(input[0]), body, 0);
  } catch (const formats::DecodeError&) {
    return;
  }
  pipeline::describe_header(recording);
}

void fuzz_kallsyms(Bytes input) {
  pipeline::MemoryBudget budget(32 * kMiB);
  pipeline::ScratchFile scratch;
  try {
    const auto listing = std::make_shared<pipeline::Kallsyms>(pipeline::Storage{budget, scratch},
                                                              memory_file(input).get());
    const auto table = pipeline::Kallsyms::table_of(listing, "");
    for (const u64 address : {u64{0}, listing->reference("_text").value_or(0) + 8, ~u64{0}}) {
      if (table->start_of(address)) table->name_of(address, true);
    }
  } catch (const formats::UnusableFile&) {
    return;
  }
}

// What runtimes and other tools write: perf maps, folded stacks and jitdump records.
void fuzz_perf_map(Bytes input) {
  formats::LineSplitter lines([](std::string_view line) {
    formats::PerfMapLine::parse(line);
    if (const auto folded = formats::FoldedLine::parse(line)) formats::folded_name(folded->stack);
  });
  try {
    lines.feed(formats::as_text(input.first(input.size() / 2)));
    lines.feed(formats::as_text(input.subspan(input.size() / 2)));
    lines.finish();
    formats::JitdumpRecord::decode_header(input, false, 0).decode_body(input, false, 0);
    formats::JitdumpHeader::decode(input);
  } catch (const std::runtime_error&) {
    return;
  }
}

StreamBuilder seed_stream(bool foreign) {
  namespace field = formats::field;
  StreamBuilder stream({.fields = field::kCallchain | field::kAddr | field::kRead |
                                  field::kBranchStack | field::kRegsUser | field::kStackUser,
                        .foreign = foreign,
                        .flags = u64{1} << 38,
                        .read_format = 4,
                        .user_registers = 0x1c0});
  stream.feature(formats::feature::kArch, "x86_64")
      .kernel(0xffffffff81000000, 0x1000)
      .comm(7, "app", true)
      .map({7, 0x1000, 0x3000, 0, "/bin/app"})
      .map({7, 0x2000, 0x1000, 0, "//anon"})
      .fork(8, 7);
  stream.side(RecordType::ksymbol, 0,
              stream.fields()
                  .put(u64{0xffffffffc0000000})
                  .put(u32{64})
                  .put(u16{1})
                  .put(u16{0})
                  .put_name("bpf_prog"));
  for (const u64 total : {5, 9}) {
    stream
        .sample({.ip = 0x1010,
                 .chain = {formats::context::kKernel, 0xffffffff81000010,
                           formats::context::kUserDeferred, 3},
                 .counters = {total, 1},
                 .branches = {0x1000, 0x2000, 2},
                 .registers = {0x8000, 0x8000, 0x1010},
                 .stack = {0x8010, 0x2004, 0, 0}})
        .round();
  }
  stream
      .side(RecordType::callchain_deferred, 0,
            stream.fields().put(u64{3}).put(u64{1}).put(u64{0x1020}))
      .build_id("12345678", "/bin/app")
      .exit(8);
  return stream;
}

using Seeds = std::vector<std::string>;

Seeds record_seeds() {
  const StreamBuilder stream = seed_stream(false);
  const std::string head = stream.pipe().substr(0, stream.pipe().size() - stream.records().size());
  return {stream.pipe(), seed_stream(true).pipe(),
          head + std::string(formats::as_text(formats::RecordCompressor(1, kMiB).compress(
                     formats::as_bytes(stream.records()))))};
}

std::map<u32, std::string> seed_features() {
  const auto text_of = [](const Buffer& bytes) { return std::string(formats::as_text(bytes)); };
  return {
      {formats::feature::kTracingData,
       std::string("\x17\x08\x44tracing0.6\0\0\x08", 16) + std::string(64, '\0')},
      {formats::feature::kBuildId,
       text_of(formats::BuildIdRecord{.id = formats::BuildId(formats::as_bytes("12345678")),
                                      .path = "/bin/app"}
                   .encode())},
      {formats::feature::kHostname, text_of(formats::FieldWriter().put_sized_text("host").take())},
      {formats::feature::kEventDescriptions,
       text_of(formats::encode_event_descriptions({{formats::Attr(), "cycles", {1, 2}}}))},
      {formats::feature::kGroups, text_of(formats::FieldWriter()
                                              .put(u32{1})
                                              .put_sized_text("group")
                                              .put(u32{0})
                                              .put(u32{1})
                                              .take())}};
}

Seeds header_seeds() {
  return {seed_stream(false).file(true, seed_features()), seed_stream(true).file(),
          seed_stream(false).file(false)};
}

Seeds feature_seeds() {
  Seeds seeds;
  for (const auto& [number, body] : seed_features())
    seeds.push_back(std::string{static_cast<char>(number), '\0'} + body);
  return seeds;
}

Seeds kallsyms_seeds() {
  return {
      "ffffffff81000000 T _text\nffffffff81000040 t _ZN1a1bE\nffffffffc0000000 t "
      "inner\t[module]\n"};
}

Seeds perf_map_seeds() {
  return {"7f00 40 JS:~run app.js:1\n0x7f40 0x10 other\nmain;work 12\n",
          std::string("\2\0\0\0\x40\0\0\0", 8) + std::string(56, '\1')};
}
}  // namespace

const std::array<FuzzTarget, 5> kFuzzTargets{{{fuzz_recording, record_seeds},
                                              {fuzz_recording, header_seeds},
                                              {fuzz_feature, feature_seeds},
                                              {fuzz_kallsyms, kallsyms_seeds},
                                              {fuzz_perf_map, perf_map_seeds}}};
}  // namespace pipex::test
