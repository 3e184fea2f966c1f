#include "test/fuzz/targets.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include "formats/compression/inflate.h"
#include "formats/jitdump.h"
#include "formats/perf/record_compressor.h"
#include "formats/pprof_writer.h"
#include "formats/text/folded.h"
#include "formats/text/symbol_lists.h"
#include "pipeline/profile/files/profile_file.h"
#include "pipeline/recording/reader.h"
#include "pipeline/views/export/exporters.h"
#include "pipeline/views/report/recording_text.h"
#include "pipeline/views/report/report_printer.h"
#include "stages/chains/pass.h"
#include "test/fuzz/binary_targets.h"
#include "test/support/stream_builder.h"

namespace pipex::test {
namespace {
formats::UniqueFd memory_file(Bytes contents) {
  formats::UniqueFd file(::memfd_create("input", MFD_CLOEXEC));
  pipeline::write_at(file.get(), 0, contents);
  return file;
}

void absorb(FuzzOutcome& outcome, std::string_view output) {
  outcome.digest = outcome.digest * 31 + std::hash<std::string_view>()(output);
}

// `Refusal` is what the parser promises to throw. Anything else escapes, as a finding.
template <class Refusal, class Parse>
void attempt(FuzzOutcome& outcome, const Parse& parse) {
  try {
    parse();
  } catch (const Refusal& error) {
    const bool is_damage = dynamic_cast<const formats::DecodeError*>(
                               static_cast<const std::exception*>(&error)) != nullptr;
    outcome.kind = is_damage ? FuzzOutcome::Kind::damaged : FuzzOutcome::Kind::refused;
    outcome.problem = error.what();
  }
}

// Samples are counted in the dump, so they have passed the stages that hold events back.
void watch(pipeline::Output& output, FuzzOutcome& outcome) {
  output.set_filter([&outcome](Bytes bytes) {
    constexpr std::string_view kSample = ": PERF_RECORD_SAMPLE(";
    const auto text = formats::as_text(bytes);
    for (auto at = text.find(kSample); at != std::string::npos; at = text.find(kSample, at + 1))
      ++outcome.items;
    absorb(outcome, text);
    return bytes;
  });
}

// Reads a recording through every kind of stage, in batches and then sample by sample. No file of
// this machine is looked at.
FuzzOutcome fuzz_recording(Bytes input) {
  FuzzOutcome outcome;
  pipeline::MemoryBudget budget(32 * kMiB);
  pipeline::Messages messages([](const std::string&) {});
  pipeline::WorkerPool workers;
  const pipeline::Services services{budget, messages, workers};
  pipeline::Target target("/dev/null", budget);
  pipeline::ReportOptions shape;
  shape.columns = shape.order = {pipeline::find_column("overhead_children"),
                                 pipeline::find_column("pid"), pipeline::find_column("sym")};
  shape.children = shape.call_graph.callers_first = true;
  pipeline::ScriptText::Options script;
  script.fields.apply("+addr,+data_src,+brstacksym,+uregs,+iregs,+misc");
  script.shown_records.set();

  const auto print = [&](const pipeline::Profile& profile, const auto&, u64) {
    pipeline::print_report(profile, shape, services, target.output());
  };
  const pipeline::ProfileBuilder::Options contents{
      .details = {pipeline::Detail::stacks, pipeline::Detail::thread}};
  stages::Plan batched{.tracking = stages::Plan::Tracking::for_samples,
                       .profiling = {{contents, print}}};
  batched.symbols.symfs = batched.symbols.kallsyms = "/nonexistent";
  stages::Plan singly = batched;
  singly.frames = {.branches = true, .data = true};
  singly.record_dump = &target.output();
  singly.add_sample_stages = [&](pipeline::SampleChain& chain, const stages::StageParts& parts) {
    const auto make_format = [&script, parts] {
      return std::make_unique<pipeline::ScriptText>(parts, script);
    };
    chain.add<stages::SamplePrinter>(
        parts, stages::SamplePrinter::Options{.make_format = make_format, .prints_records = true},
        target.output());
  };
  singly.add_record_stages = [&](pipeline::Chain& chain, const stages::StageParts& parts) {
    chain.add<stages::BuildIdInjector>(parts, stages::BuildIdInjector::Options{});
    chain.add<stages::Writer>(parts, target, stages::Writer::Options{});
  };

  const auto file = memory_file(input);
  watch(target.output(), outcome);
  for (const stages::Plan& plan : {batched, singly}) {
    stages::Pass pass(services);
    attempt<std::runtime_error>(outcome, [&] {
      auto opened = pipeline::Input::open(fmt::format("/proc/self/fd/{}", file.get()));
      opened.name = "input";
      opened.state.modified_at_ns = 0;  // The header would show it.
      pass.read(opened, stages::Planner([&plan](const pipeline::Recording&) { return plan; }));
    });
    target.output().drain();
    absorb(outcome, pipeline::describe_header(pass.recording(), pipeline::HeaderDetail::full));
  }
  return outcome;
}

// Reads a pprof or folded file, and writes it as each of them.
FuzzOutcome fuzz_profile_file(Bytes input) {
  using pipeline::Detail;
  FuzzOutcome outcome;
  pipeline::MemoryBudget budget(32 * kMiB);
  pipeline::Messages messages([](const std::string&) {});
  pipeline::WorkerPool workers;
  pipeline::Target target("/dev/null", budget);
  watch(target.output(), outcome);
  const auto file = memory_file(input);
  attempt<std::runtime_error>(outcome, [&] {
    auto opened = pipeline::Input::open(fmt::format("/proc/self/fd/{}", file.get()));
    opened.name = "input";

    const auto everything = [](const pipeline::FileFormat&) {
      return pipeline::ImportOptions{
          .details = {Detail::stacks, Detail::thread, Detail::addresses, Detail::lines}};
    };
    const pipeline::ProfileFile read(opened, everything, budget, messages);
    outcome.items = read.profile.entries.size();
    pipeline::EventChoice events("");
    events.choose(messages, read.profile);
    for (const char* format : {"folded", "pprof"})
      pipeline::exporter_named(format)->write(
          {{budget, messages, workers}, read.profile, pipeline::Timeline(), events},
          target.output());
  });
  target.output().drain();
  return outcome;
}

// The first byte is the feature's number and the second its byte order.
FuzzOutcome fuzz_feature(Bytes input) {
  if (input.size() < 2) return {FuzzOutcome::Kind::refused, "no number and byte order"};
  FuzzOutcome outcome;
  pipeline::MemoryBudget budget(32 * kMiB);
  pipeline::Recording recording(budget);
  recording.add_event({}, 0);
  recording.origin.is_foreign = (std::to_integer<u8>(input[1]) & 1) != 0;
  Buffer body(input.begin() + 2, input.end());
  attempt<formats::DecodeError>(outcome, [&] {
    if (input[0] == std::byte{formats::feature::kBuildId})
      outcome.items = formats::decode_build_id_table(body, 0, recording.origin.is_foreign).size();
    if (recording.add_feature(std::to_integer<u32>(input[0]), body, 0)) ++outcome.items;
  });
  absorb(outcome, pipeline::describe_header(recording, pipeline::HeaderDetail::full));
  return outcome;
}

FuzzOutcome fuzz_kallsyms(Bytes input) {
  FuzzOutcome outcome;
  pipeline::MemoryBudget budget(32 * kMiB);
  pipeline::ScratchFile scratch;
  attempt<formats::UnusableFile>(outcome, [&] {
    const auto listing = std::make_shared<pipeline::Kallsyms>(pipeline::Storage{budget, scratch},
                                                              memory_file(input).get());
    const auto table = pipeline::Kallsyms::table_of(listing, "");
    const u64 text = listing->reference("_text").value_or(0);
    for (const u64 address : {u64{0}, text + 8, text + 0x48, ~u64{0}}) {
      if (!table->start_of(address)) continue;
      ++outcome.items;
      absorb(outcome, table->name_of(address, true));
    }
  });
  return outcome;
}

// What runtimes and other tools write: perf maps, folded stacks and jitdump records. Every input
// goes to all the parsers, and counts as a jitdump only if it holds a NUL, as no text does.
FuzzOutcome fuzz_perf_map(Bytes input) {
  FuzzOutcome as_text;
  formats::LineSplitter lines([&as_text](std::string_view line) {
    const auto code = formats::PerfMapLine::parse(line);
    const auto folded = formats::FoldedEntry::parse(line);
    const bool is_stack = folded.kind == formats::FoldedEntry::Kind::stack;
    if (code) absorb(as_text, code->name);
    if (is_stack) absorb(as_text, formats::folded_name(folded.stack));
    if (code || is_stack) ++as_text.items;
  });
  attempt<formats::UnusableFile>(as_text, [&] {
    lines.feed(formats::as_text(input.first(input.size() / 2)));
    lines.feed(formats::as_text(input.subspan(input.size() / 2)));
    lines.finish();
  });

  FuzzOutcome as_dump;
  attempt<formats::DecodeError>(as_dump, [&] {
    const auto header = formats::JitdumpHeader::decode(input);
    for (u64 at = header.size; at < input.size(); ++as_dump.items) {
      const Bytes rest = input.subspan(at);
      auto record = formats::JitdumpRecord::decode_header(rest, header.foreign, at);
      record.decode_body(rest.first(std::min<u64>(record.size, rest.size())), header.foreign, at);
      absorb(as_dump, fmt::format("{} {} {}", record.address, record.name, record.lines.size()));
      at += record.size;
    }
  });
  return formats::text_until_nul(input).size() < input.size() ? as_dump : as_text;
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
  formats::FieldWriter dump;
  dump.put(0x4a695444).put(1).put(40).put_zeros(28);
  dump.put(2).put(56).put(u64{1}).put(u64{0x1000}).put(u64{1});  // One line,
  dump.put(u64{0x1004}).put(3).put(0).put_name("a.js");
  dump.put(0).put(64).put(u64{2}).put_zeros(16);  // and the load of its code.
  dump.put(u64{0x1000}).put(u64{64}).put(u64{1}).put_name("run");
  return {"7f00 40 JS:~run app.js:1\n0x7f40 0x10 other\nmain;work 12\n",
          std::string(formats::as_text(dump.bytes()))};
}

// The pprof file comes packed, and bare so that mutations get past the checksum.
Seeds profile_seeds() {
  std::string packed, bare;
  formats::PprofWriter writer([&packed](Bytes bytes) { packed += formats::as_text(bytes); });
  for (const char* text :
       {"", "samples", "count", "cpu", "nanoseconds", "_ZN1a1bE", "main", "a.c", "comm"})
    writer.add_text(text);
  writer.add_sample_type({1, 2});
  writer.add_sample_type({3, 4});
  writer.add_sample(std::array<u64, 2>{1, 2}, std::array<u64, 2>{2, 20},
                    std::array{formats::PprofWriter::Label{8, 6, 0}});
  writer.add_sample(std::array<u64, 1>{2}, std::array<u64, 2>{1, 10}, {});
  writer.add_mapping({1, 7, 0, true});
  writer.add_location(1, 1, 0x1000, std::array<formats::PprofWriter::Line, 2>{{{1, 3}, {2, 4}}});
  writer.add_location(2, 1, 0x2000, {});
  writer.add_function(1, 5, 7);
  writer.add_function(2, 6, 7);
  writer.finish({3, 4}, 10, 1, 2);
  formats::PackedFileReader(formats::Packing::zlib, [&bare](Bytes bytes) {
    bare += formats::as_text(bytes);
  }).feed(formats::as_bytes(packed));
  return {
      packed,
      bare,
      "# a comment\napp;main;work_[k] 12\napp;main 0.5\n",
      "app 7/8 [001] 1.500: 20 cpu-clock:\n\t10 inner+0x4 (inlined)\n\t10 work (/a)\n  a.c:3\n\n",
      R"({"nodes":[{"id":1,"children":[2]},{"id":2,"hitCount":1,"callFrame":{"functionName":"f","url":"a.js"}}],"samples":[2,1],"timeDeltas":[5,6]})",
      R"({"shared":{"frames":[{"name":"f"}]},"profiles":[{"unit":"none","samples":[[0]],"weights":[0.5]},
{"unit":"seconds","events":[{"type":"O","frame":0,"at":1},{"type":"C","frame":0,"at":2}]}]})"};
}
}  // namespace

const std::array<FuzzTarget, 9> kFuzzTargets{{{fuzz_recording, record_seeds},
                                              {fuzz_recording, header_seeds},
                                              {fuzz_feature, feature_seeds},
                                              {fuzz_kallsyms, kallsyms_seeds},
                                              {fuzz_perf_map, perf_map_seeds},
                                              {fuzz_elf, binary_seeds},
                                              {fuzz_dwarf, binary_seeds},
                                              {fuzz_call_frames, binary_seeds},
                                              {fuzz_profile_file, profile_seeds}}};
}  // namespace pipex::test
