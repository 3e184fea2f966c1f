#include "pipeline/profile/files/imports.h"

#include <fmt/core.h>
#include <array>

#include "formats/text/folded.h"
#include "formats/text/lines.h"

namespace pipex::pipeline {

using formats::Decimal;
using formats::FoldedEntry;

namespace {
// Whether the first frame of a stack could be a command, and is no known entry point.
bool looks_like_command(std::string_view frame) {
  constexpr std::size_t kLongestCommand = 15;
  constexpr std::array<std::string_view, 14> kEntryPoints{
      "main",           "_start", "start",   "start_thread",  "thread_start",
      "clone",          "clone3", "__clone", "__clone3",      "runtime.main",
      "runtime.goexit", "root",   "all",     Profile::kPruned};
  // The collapsers may add "-PID" or "-PID/TID".
  const auto dash = frame.find_last_not_of("0123456789/?");
  if (dash != std::string_view::npos && dash > 0 && frame[dash] == '-')
    frame = frame.substr(0, dash);
  // The kernel's workers have longer names.
  return (frame.size() <= kLongestCommand || frame.starts_with("kworker/")) &&
         frame.find_first_of(" <`") == std::string_view::npos &&
         frame.find("::") == std::string_view::npos && !contains(kEntryPoints, frame);
}

class FoldedImport final : public FileImport {
 public:
  explicit FoldedImport(StackImporter& importer) : importer_(importer) {
    profile_.events = {{.name = std::string(ProfileEvent::kUnnamed), .has_counts = false}};
    profile_.totals.resize(1);
  }

  void feed(Bytes piece) override {
    size_ += piece.size();
    lines_.feed(formats::as_text(piece));
  }
  Result finish(Ending ending) override;

 private:
  void add_line(std::string_view line);
  void add_stack(const FoldedEntry& entry);
  Weight weight_of(const Decimal& number);

  StackImporter& importer_;
  Profile& profile_ = importer_.profile();
  formats::LineSplitter lines_{[this](std::string_view line) { add_line(line); }};
  bool has_stacks_ = false, has_one_number_ = false;
  u64 size_ = 0;
  std::string doubt_;
  std::optional<formats::DecodeError> damage_;
};

void FoldedImport::add_line(std::string_view line) {
  constexpr std::size_t kQuoted = 40;
  const FoldedEntry entry = FoldedEntry::parse(line);
  const bool is_stack = entry.kind == FoldedEntry::Kind::stack;
  if (entry.kind == FoldedEntry::Kind::neither && has_stacks_ && lines_.is_at_unfinished_line()) {
    damage_.emplace(size_, fmt::format("the file ends inside line {}, before its weight",
                                       lines_.line_number()));
    return;
  }
  if (entry.kind == FoldedEntry::Kind::neither)
    throw formats::UnusableFile(
        fmt::format("{}line {} is not a folded stack (\"a;b;c 123\"): \"{}{}\"",
                    has_stacks_ ? "" : "not perf data or pprof, and ", lines_.line_number(),
                    has_stacks_ && line.size() > kQuoted ? "..." : "",
                    has_stacks_ ? line.substr(line.size() - std::min(line.size(), kQuoted))
                                : line.substr(0, kQuoted)));
  if (entry.may_be_the_other && doubt_.empty())
    doubt_ = fmt::format("line {} is read as a {}; start a comment with \"# \"",
                         lines_.line_number(), is_stack ? "stack" : "comment");
  if (!is_stack) return;
  has_stacks_ = has_stacks_ || !entry.stack.empty();
  has_one_number_ = has_one_number_ || !entry.ends_in_two_numbers;
  if (entry.weight.digits > 0) add_stack(entry);
}

Weight FoldedImport::weight_of(const Decimal& number) {
  const u8 decimals = profile_.events[0].decimals;
  if (decimals == 0 && number.places == 0) return {number.digits, number.digits};
  const long double sum = Decimal{profile_.totals[0].period, decimals}.value() + number.value();
  importer_.whole_profile().set_decimals(
      0, Decimal::places_for(sum, std::max(decimals, number.places)));
  return {std::max<u64>(number.digits_at(0).value(), 1),
          number.digits_at(profile_.events[0].decimals).value()};
}

void FoldedImport::add_stack(const FoldedEntry& entry) {
  std::string_view command;
  Label label;
  bool is_first = true;
  for (std::string_view rest = entry.stack; !rest.empty();) {
    const std::size_t end = std::min(rest.find(';'), rest.size());
    const std::string_view marked = formats::trimmed(rest.substr(0, end));
    rest.remove_prefix(std::min(end + 1, rest.size()));
    if (marked.empty()) continue;
    const std::string_view name = formats::without_annotation(marked);
    const char kind = name.size() < marked.size() ? marked[marked.size() - 2] : '\0';
    const bool may_be_command = is_first && kind == '\0';
    if (may_be_command && rest.find_first_not_of("; \t") != std::string_view::npos &&
        importer_.options().is_command && importer_.options().is_command(name)) {
      command = name;
    } else {
      // The file does not say which it is, so it serves as both.
      if (may_be_command && looks_like_command(name)) {
        command = name;
        label.has_no_command = 1;
      }
      importer_.push(
          importer_.frame({.function = profile_.texts.intern(name),
                           .mode = kind == 'k' ? formats::CpuMode::kernel : formats::CpuMode::user,
                           .is_inlined = kind == 'i' && !is_first}));
    }
    is_first = false;
  }
  importer_.end_stack(command, label, std::array{weight_of(entry.weight)});
}

FileImport::Result FoldedImport::finish(Ending ending) {
  if (ending == Ending::whole) lines_.finish();
  if (has_stacks_ && !has_one_number_)
    throw formats::UnusableFile(
        "every line ends in two numbers, as in a two-column file from difffolded; pipex reads one "
        "weight per line, so put each column in a separate file");
  if (!has_stacks_ && has_one_number_)
    throw formats::UnusableFile("not perf data or pprof, and its lines are numbers with no stacks");
  std::vector<std::string> doubts;
  if (!has_stacks_) doubts.emplace_back("it is read as a folded file, and has no stacks");
  if (!doubt_.empty()) doubts.push_back(doubt_);
  return {doubts, damage_};
}
}  // namespace

std::unique_ptr<FileImport> start_folded_import(StackImporter& importer) {
  return std::make_unique<FoldedImport>(importer);
}

}  // namespace pipex::pipeline
