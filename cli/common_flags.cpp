#include "cli/common_flags.h"

#include <limits>

#include <fmt/core.h>

#include "cli/store_flags.h"
#include "cli/values.h"
#include "formats/compression/zstd_stream.h"
#include "formats/text/short_name.h"
#include "pipeline/io/worker_pool.h"

namespace pipex::cli {
namespace {
Flags::Apply into_ids(std::set<i32>& ids) {
  return [&ids](const std::string& value) {
    for (const auto& item : parse_list(value))
      ids.insert(
          static_cast<i32>(std::min<u64>(parse_count(item), std::numeric_limits<i32>::max())));
  };
}

pipeline::UserLabel parse_label(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos)
    throw std::runtime_error(fmt::format("'{}' is not KEY=VALUE", text));
  return {text.substr(0, equals), text.substr(equals + 1)};
}
}  // namespace

Flags::Apply into_names(pipeline::Selection::Names& names) {
  return [&names](const std::string& value) {
    for (auto& item : parse_list(value)) names.insert(std::move(item));
  };
}

void CommonOptions::complete() {
  if (!reshaping.shortens_names) return;
  for (const std::string& name : std::exchange(selection.symbols, {}))
    selection.symbols.insert(formats::short_name(name));
}

void add_input_flag(Flags& flags, CommonOptions& options) {
  flags.add_value(
      'i', "input", "PATH",
      "a file, a directory or - (default: a pipe or file on standard input, else perf.data)",
      [&options](const std::string& value) {
        if (value.empty()) throw std::runtime_error("the value is empty");
        if (!options.input.empty()) options.replaced_inputs.push_back(options.input);
        options.input = value;
      });
}

void add_run_flags(Flags& flags, CommonOptions& options) {
  const Flags::Group group(flags, "Resources and messages");
  flags.add_value(
      0, "memory-limit", "SIZE",
      "limit resident memory to this size, at least 32M (default: 1G, or half the cgroup's limit)",
      [&options](const std::string& value) {
        options.memory_limit = parse_size(value);
        if (options.memory_limit < pipeline::MemoryBudget::kLeastLimit)
          throw std::runtime_error(value + " is too small; the minimum is 32M");
      });
  flags.add_value(0, "jobs", "N",
                  "work on this many threads (default: the CPUs that pipex may use)",
                  [&options](const std::string& value) {
                    options.jobs = parse_count_from_one_to(pipeline::WorkerPool::kMostJobs, value);
                  });
  flags.add_switch('v', "verbose", "end with a summary of events, memory and DSOs",
                   options.verbose);
  flags.add_switch('q', "quiet", "print no warnings, and no headings in a report", options.quiet);
  flags.ignore('f', "force");
  flags.ignore(0, "no-itrace");
}

void add_selection_flags(Flags& flags, pipeline::Selection& selection) {
  const Flags::Group group(flags, "Selection");
  flags.add_value(0, "pid", "LIST", "only these processes", into_ids(selection.pids));
  flags.add_value(0, "tid", "LIST", "only these threads", into_ids(selection.tids));
  flags.add_value('c', "comms", "LIST", "only these commands", into_names(selection.comms));
  flags.add_value('d', "dsos", "LIST", "only samples in these DSOs, by name or path",
                  into_names(selection.dsos));
  flags.add_value('S', "symbols", "LIST", "only samples in these functions",
                  into_names(selection.symbols));
  flags.add_value('C', "cpu", "LIST", "only these CPUs, as in 0,2-5",
                  parsed_into(selection.cpus, parse_cpus));
  flags.add_value(0, "time", "SPANS",
                  "only these time ranges: START,STOP in seconds as script prints them, separated "
                  "by spaces; +1.5,+2 counts from the first sample; for a file also 10%/2 (its "
                  "second tenth) or 0%-10%,30%-40%",
                  [&selection](const std::string& value) {
                    using enum pipeline::Selection::TimeBase;
                    selection.time_base = value.find('%') != std::string::npos   ? shares
                                          : value.find('+') != std::string::npos ? first_sample
                                                                                 : clock;
                    selection.times = selection.time_base == shares ? parse_time_shares(value)
                                                                    : parse_times(value);
                  });
}

void add_file_search_flags(Flags& flags, pipeline::SymbolOptions& symbols) {
  const Flags::Group group(flags, "Finding names");
  flags.add_value(0, "symfs", "DIR", "look for binaries under this directory",
                  parsed_into(symbols.symfs, existing_path));
  flags.add_value(0, "kallsyms", "FILE", "the kernel's symbols, as in /proc/kallsyms",
                  parsed_into(symbols.kallsyms, existing_path));
  flags.add_value('k', "vmlinux", "FILE", "the kernel's image",
                  parsed_into(symbols.vmlinux, existing_path));
  flags.add_value(0, "guestkallsyms", "FILE", "the symbols of guest kernels",
                  parsed_into(symbols.guest_kallsyms, existing_path));
  flags.add_value(0, "guestmount", "DIR", "holds each guest's root as DIR/PID",
                  parsed_into(symbols.guest_mount, existing_path));
  flags.add_value(0, "buildid-dir", "DIR", "the build-id cache (default: ~/.debug)",
                  parsed_into(symbols.build_id_directory, existing_path));
}

void add_name_flags(Flags& flags, pipeline::SymbolOptions& symbols) {
  const Flags::Group group(flags, "Finding names");
  flags.add_negatable(0, "demangle", "", "keep C++ and Rust names mangled", symbols.demangle);
  flags.add_negatable(0, "inline", "", "leave inlined functions out of stacks", symbols.inlines);
}

void add_reshaping_flags(Flags& flags, pipeline::Reshaping& reshaping) {
  const Flags::Group group(flags, "Reshaping stacks");
  const auto add_pattern = [&flags](const std::string& name, const std::string& help,
                                    formats::Pattern& pattern) {
    flags.add_value(0, name, "RE", help,
                    [&pattern](const std::string& value) { pattern.add(value); });
  };
  add_pattern("focus", "only samples with a frame whose name matches", reshaping.focus);
  add_pattern("ignore", "only samples with no frame whose name matches", reshaping.ignore);
  add_pattern("root",
              "start each stack at its outermost matching frame, and drop stacks with no match",
              reshaping.root);
  add_pattern("hide", "remove matching frames; their time goes to the caller", reshaping.hide);
  add_pattern("show", "keep only matching frames", reshaping.show);
  flags.add_switch(0, "collapse-recursion", "collapse repeated frames and short recursive cycles",
                   reshaping.collapses_recursion);
  flags.add_switch(0, "short-names", "drop template arguments, ABI tags and inline namespaces",
                   reshaping.shortens_names);
}

void add_presentation_flags(Flags& flags, pipeline::Presentation& presentation) {
  flags.add_value(0, "title", "TEXT", "the title of a flame graph or a page", presentation.title);
  flags.add_switch(0, "reverse",
                   "reverse the stacks, so that the graph starts from the leaf functions",
                   presentation.is_reversed);
}

void check_presentation(const pipeline::Presentation& presentation, bool is_drawn) {
  if (!is_drawn && (!presentation.title.empty() || presentation.is_reversed))
    throw std::runtime_error("--title and --reverse are for the formats flamegraph and html");
}

void add_weighing_flags(Flags& flags, pipeline::Weighing& weighing) {
  const Flags::Group group(flags, "Waits and elapsed time");
  using enum pipeline::Weighing;
  for (const auto& [wanted, help] :
       {std::pair(off_cpu,
                  "measure off-CPU time: how long threads were switched out at each stack"),
        {wall, "measure wall-clock time: on-CPU plus off-CPU time"},
        {latency,
         "measure elapsed time: divide each sample by the number of threads that were running"}}) {
    flags.add_switch(0, std::string(name_of(wanted)), help, [&weighing, given = wanted] {
      if (weighing != periods && weighing != given)
        throw std::runtime_error("only one of --off-cpu, --wall and --latency can be given");
      weighing = given;
    });
  }
}

void check_event_choice(const CommonOptions& options, const std::string& event) {
  if (options.weighing != pipeline::Weighing::periods && !event.empty())
    throw std::runtime_error(fmt::format("--{} measures time, so it cannot be used with --event",
                                         name_of(options.weighing)));
}

void add_label_flag(Flags& flags, const std::string& help, pipeline::UserLabels& labels) {
  flags.add_value(0, "label", "KEY=VALUE", help + "; it may be repeated",
                  [&labels](const std::string& value) {
                    const pipeline::UserLabel label = parse_label(value);
                    if (contains(labels, label.key, &pipeline::UserLabel::key))
                      throw std::runtime_error(fmt::format("'{}' is given twice", label.key));
                    labels.push_back(label);
                  });
}

void add_gate_flags(Flags& flags, Gates& gates) {
  const Flags::Group group(flags, "Quality gates");
  flags.add_value(0, "max-lost", "PCT", "exit 1 if more than this percentage of samples was lost",
                  parsed_into(gates.most_lost_percent, parse_share));
  flags.add_value(0, "max-unknown", "PCT",
                  "exit 1 if more than this percentage of samples has no function name",
                  parsed_into(gates.most_unknown_percent, parse_share));
  flags.add_value(0, "min-samples", "N", "exit 1 if there are fewer samples",
                  parsed_into(gates.least_samples, parse_count));
}

void add_stream_flags(Flags& flags, std::string& output, stages::Writer::Options& writer) {
  flags.add_value('o', "output", "FILE",
                  "write perf's file format here (default: the pipe format on standard output)",
                  output);
  add_compression_flag(flags, writer);
}

void add_compression_flag(Flags& flags, stages::Writer::Options& writer) {
  const auto set_level = [&writer](const std::string& value) {
    const u64 level = value.empty() ? 1 : parse_count(value);
    if (level > formats::ZstdEncoder::kHighestLevel)
      throw std::runtime_error(value + " is above zstd's highest level, 22");
    writer.compression_level = static_cast<int>(level);
  };
  flags.add_value('z', "compression-level", "[=N]",
                  "compress with zstd, as -z or -z3 (default level: 1)", set_level,
                  Flag::Takes::attached_value);
}

void add_analysis_flags(Flags& flags, CommonOptions& options) {
  add_selection_flags(flags, options.selection);
  add_file_search_flags(flags, options.symbols);
  add_name_flags(flags, options.symbols);
  add_gate_flags(flags, options.gates);
  add_run_flags(flags, options);
}

void add_profile_flags(Flags& flags, CommonOptions& options) {
  add_weighing_flags(flags, options.weighing);
  add_reshaping_flags(flags, options.reshaping);
  add_analysis_flags(flags, options);
  const Flags::Group group(flags, "Selection");
  flags.add_value(0, "where", "KEY=VALUE",
                  "only samples with this label, of pprof or ClickHouse; it may be repeated",
                  [&options](const std::string& value) {
                    const pipeline::UserLabel label = parse_label(value);
                    options.selection.labels[label.key].insert(label.value);
                  });
  add_window_time_flags(flags, options.windows);
}
}  // namespace pipex::cli
