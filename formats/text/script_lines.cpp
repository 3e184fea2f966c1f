#include "formats/text/script_lines.h"

#include "formats/text/folded.h"
#include "formats/text/lines.h"
#include "formats/text/numbers.h"

namespace pipex::formats {
namespace {

constexpr auto kNotInLine = std::string_view::npos;
// perf pads a period to 10 columns, a thread to at least 5, a CPU to 3 and an address to 16.
constexpr std::size_t kPeriodWidth = 10, kThreadWidth = 5, kCpuWidth = 4, kAddressWidth = 16;

std::string_view last_word(std::string_view text) {
  return text.substr(text.find_last_of(" \t") + 1);
}
// Returns the width of the word with the blanks before it.
std::size_t drop_last_word(std::string_view& text) {
  const std::size_t size = text.size();
  text = trimmed(text.substr(0, size - last_word(text).size()));
  return size - text.size();
}

bool is_timestamp(std::string_view word) {
  const auto point = word.find('.');
  return point != kNotInLine && parse_number<u64>(word.substr(0, point)) &&
         parse_number<u64>(word.substr(point + 1));
}

// Parses "app 7/8 [001] U". perf pads the TID with blanks, which distinguishes it from a number at
// the end of a command's name.
void read_task(std::string_view text, bool is_padded, ScriptSampleLine& sample) {
  std::string_view rest = text;
  if (last_word(rest).find_first_not_of("KUHGgMESp") == kNotInLine) drop_last_word(rest);
  if (const auto cpu = last_word(rest); cpu.starts_with('[') && cpu.ends_with(']') &&
                                        cpu.size() > kCpuWidth &&
                                        parse_number<i32>(cpu.substr(1, cpu.size() - 2))) {
    drop_last_word(rest);
    text = rest;
  }
  const std::string_view task = last_word(rest);
  const auto slash = task.find('/');
  const auto pid = parse_number<i32>(task.substr(0, slash));
  const auto tid = parse_number<i32>(task.substr(slash + 1));
  if (pid && tid &&
      (drop_last_word(rest) > kThreadWidth || rest.empty() || slash != kNotInLine || !is_padded)) {
    sample.tid = tid;
    if (slash != kNotInLine) sample.pid = pid;
    text = rest;
  }
  sample.comm = text;
}

// A tracepoint's fields or a data address may come before the frame, whose address is padded.
std::string_view frame_in(std::string_view text) {
  std::string_view found;
  for (std::size_t end = 0; end < text.size();) {
    const std::size_t before = end;
    const std::size_t start = std::min(text.find_first_not_of(' ', end), text.size());
    end = std::min(text.find(' ', start), text.size());
    if (end - before >= kAddressWidth && parse_number<u64>(text.substr(start, end - start), 16))
      found = text.substr(start);
  }
  const auto unpadded = found.empty() ? ScriptFrameLine::parse(trimmed(text)) : std::nullopt;
  return unpadded && unpadded->has_path ? trimmed(text) : found;
}

// " 250000 cpu-clock: REST"
void read_after_time(std::string_view text, ScriptSampleLine& sample) {
  std::string_view rest = text;
  std::string_view word = take_word(rest);
  if (const auto number = parse_number<u64>(word)) {
    const auto width = static_cast<std::size_t>(word.end() - text.begin());
    std::string_view after = rest;
    if (const auto next = take_word(after); next.ends_with(':') || width < kAddressWidth) {
      sample.period = number;
      text.remove_prefix(width);
      rest = after;
      word = next;
    }
  }
  const bool is_event = word.ends_with(':') && !word.starts_with("PERF_RECORD_");
  if (is_event) sample.event = word.substr(0, word.size() - 1);
  sample.rest = is_event ? rest : trimmed(text);
  sample.frame = frame_in(is_event ? std::string_view(word.end(), text.end()) : text);
}

bool take_inlined_mark(std::string_view& line) {
  constexpr std::string_view kMark = " (inlined)";
  const bool is_marked = line.ends_with(kMark);
  if (is_marked) line = trimmed(line.substr(0, line.size() - kMark.size()));
  return is_marked;
}

// Where the parenthesis that ends the text opens.
std::size_t start_of_last_group(std::string_view text) {
  int depth = 0;
  for (std::size_t at = text.ends_with(')') ? text.size() : 0; at-- > 0;) {
    depth += text[at] == ')' ? 1 : text[at] == '(' ? -1 : 0;
    if (depth == 0) return at;
  }
  return kNotInLine;
}

// Whether the line is `perf script` output and not a folded stack. Nothing if it is inconclusive.
std::optional<bool> shows_script_text(std::string_view line) {
  if (line.starts_with("# captured on")) return true;
  if (line.starts_with('#')) return std::nullopt;
  const auto sample = ScriptSampleLine::parse(line);
  const bool is_stack = FoldedEntry::parse(line).kind == FoldedEntry::Kind::stack;
  if (sample && (!is_stack || (sample->has_time && line.find(';') == kNotInLine))) return true;
  return is_stack ? std::optional(false) : std::nullopt;
}

}  // namespace

// A command's name may hold blanks, numbers and colons, so the fields are read backwards from the
// time, or else from the event.
std::optional<ScriptSampleLine> ScriptSampleLine::parse(std::string_view line) {
  constexpr std::size_t kFurthestColon = 256;
  const bool is_padded = line.find("  ") != kNotInLine;
  std::optional<ScriptSampleLine> without_time;
  for (auto colon = line.find(':'); colon < kFurthestColon; colon = line.find(':', colon + 1)) {
    const std::string_view after = line.substr(colon + 1);
    if (!after.empty() && after[0] != ' ' && after[0] != '\t') continue;
    std::string_view before = line.substr(0, colon);
    const std::string_view word = last_word(before);
    drop_last_word(before);
    ScriptSampleLine sample{.has_time = is_timestamp(word)};
    if (sample.has_time) {
      read_task(before, is_padded, sample);
      read_after_time(after, sample);
      return sample;
    }
    if (without_time) continue;
    std::string_view task = before;
    if (const auto number = parse_number<u64>(last_word(task));
        number && drop_last_word(task) > kPeriodWidth) {
      sample.period = number;
      before = task;
    }
    read_task(before, is_padded, sample);
    sample.event = word;
    sample.rest = trimmed(after);
    sample.frame = frame_in(after);
    if ((sample.tid || sample.period) && !sample.comm.empty()) without_time = sample;
  }
  return without_time;
}

std::optional<ScriptFrameLine> ScriptFrameLine::parse(std::string_view line) {
  for (const char* field : {" ilen: ", " insn: "}) line = line.substr(0, line.find(field));
  ScriptFrameLine frame{.is_inlined = take_inlined_mark(line)};
  const auto address = parse_hex(take_word(line));
  if (!address) return std::nullopt;
  frame.address = *address;
  // Parameter lists follow their names with no blank.
  if (const auto open = start_of_last_group(line);
      !frame.is_inlined && open != kNotInLine && (open == 0 || line[open - 1] == ' ')) {
    frame.has_path = true;
    frame.path = line.substr(open + 1, line.size() - open - 2);
    if (frame.path == "[unknown]") frame.path = {};
    line = trimmed(line.substr(0, open));
  }
  const auto plus = line.rfind("+0x");
  if (const auto offset = plus != kNotInLine ? parse_hex(line.substr(plus + 1)) : std::nullopt) {
    if (*offset <= INT32_MAX) frame.function_offset = static_cast<u32>(*offset);
    line = line.substr(0, plus);
  }
  if (line != "[unknown]") frame.function = line;
  return frame;
}

std::optional<ScriptSourceLine> ScriptSourceLine::parse(std::string_view line) {
  ScriptSourceLine source{.is_inlined = take_inlined_mark(line)};
  if (const auto open = line.rfind('['); line.ends_with(']') && open != kNotInLine &&
                                         parse_hex(line.substr(open + 1, line.size() - open - 2)))
    return source;
  line = line.substr(0, line.find(" (discriminator "));
  const auto colon = line.rfind(':');
  if (colon == kNotInLine) return std::nullopt;
  const auto number = parse_number<u32>(line.substr(colon + 1));
  if (!number && line.substr(colon + 1) != "?") return std::nullopt;
  source.line = number.value_or(0);
  if (source.line != 0) source.file = line.substr(0, colon);
  return source;
}

// perf's warnings may come before the first sample.
bool is_script_text(std::string_view start) {
  std::optional<bool> answer;
  LineSplitter lines([&answer](std::string_view line) {
    if (!answer) answer = shows_script_text(line);
  });
  lines.feed(start);
  lines.finish();
  return answer.value_or(false);
}

}  // namespace pipex::formats
