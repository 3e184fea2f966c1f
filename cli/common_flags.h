#pragma once
#include <optional>

#include "cli/flags.h"
#include "pipeline/binaries/symbol_options.h"
#include "pipeline/core/user_label.h"
#include "pipeline/profile/reshaping.h"
#include "pipeline/samples/selection.h"
#include "pipeline/store/window_sums.h"
#include "pipeline/views/export/exporters.h"
#include "stages/writer.h"

// The flags that several commands share, and that mean the same in each.
namespace pipex::cli {
struct Gates {
  std::optional<double> most_lost_percent, most_unknown_percent;
  std::optional<u64> least_samples;

  bool any() const { return most_lost_percent || counts_samples(); }
  bool counts_samples() const { return most_unknown_percent || least_samples; }
};

struct CommonOptions {
  std::string input;
  std::vector<std::string> replaced_inputs;  // By a later -i.
  u64 memory_limit = 0;                      // Zero for the default, as for the next.
  unsigned jobs = 0;
  bool verbose = false, quiet = false, uses_pager = true;
  bool is_recording = false;  // The input comes from pipex's recorder.
  pipeline::SymbolOptions symbols = pipeline::SymbolOptions::from_environment();
  pipeline::Selection selection;
  pipeline::Reshaping reshaping;
  pipeline::Weighing weighing = pipeline::Weighing::periods;
  pipeline::WindowFilter windows;  // Only its times are set.
  Gates gates;

  // Once all flags are applied.
  void complete();
};

// Adds the names in a flag's list.
Flags::Apply into_names(pipeline::Selection::Names& names);

void add_input_flag(Flags& flags, CommonOptions& options);
void add_run_flags(Flags& flags, CommonOptions& options);
void add_selection_flags(Flags& flags, pipeline::Selection& selection);
void add_file_search_flags(Flags& flags, pipeline::SymbolOptions& symbols);
void add_name_flags(Flags& flags, pipeline::SymbolOptions& symbols);
void add_reshaping_flags(Flags& flags, pipeline::Reshaping& reshaping);
void add_presentation_flags(Flags& flags, pipeline::Presentation& presentation);
// Throws if one of them was given for a format that draws nothing.
void check_presentation(const pipeline::Presentation& presentation, bool is_drawn);
void add_weighing_flags(Flags& flags, pipeline::Weighing& weighing);
// Throws if --event was given together with a weighing flag such as --wall.
void check_event_choice(const CommonOptions& options, const std::string& event);
void add_label_flag(Flags& flags, const std::string& help, pipeline::UserLabels& labels);
void add_gate_flags(Flags& flags, Gates& gates);
void add_compression_flag(Flags& flags, stages::Writer::Options& writer);
// -o and -z, for a command that writes perf data.
void add_stream_flags(Flags& flags, std::string& output, stages::Writer::Options& writer);
// All but the input and stream flags.
void add_analysis_flags(Flags& flags, CommonOptions& options);
// The analysis flags, plus the flags that weigh or reshape a profile or select by its labels.
void add_profile_flags(Flags& flags, CommonOptions& options);
}  // namespace pipex::cli
