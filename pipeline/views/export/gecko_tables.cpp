#include "pipeline/views/export/gecko_tables.h"

#include <fmt/compile.h>

#include "formats/text/json_writer.h"
#include "pipeline/core/backwards.h"
#include "pipeline/profile/call_tree.h"

namespace pipex::pipeline {

void GeckoTables::begin(Sizes before) {
  before_ = before;
  stacks_.clear();
  frames_.clear();
}

// A prefix must come before the stacks that extend it.
u32 GeckoTables::row_of(StackId stack) {
  path_.clear();
  for (StackId at = stack; at != 0 && !stacks_.has(at); at = profile_.stacks[at].caller)
    path_.push_back(at);
  if (stack == 0) path_.push_back(stack);
  for (const StackId at : backwards(path_)) {
    stacks_.add(at);
    frames_.add(profile_.stacks[at].frame);
  }
  return before_.stacks + stacks_.of(stack);
}

u32 GeckoTables::row_count(Table table) const {
  return static_cast<u32>((table == kStacks ? stacks_ : frames_).ids().size());
}

GeckoTables::Sizes GeckoTables::sizes() const {
  return {before_.stacks + row_count(kStacks), before_.frames + row_count(kFrames)};
}

void GeckoTables::append_row(Table table, u32 row, std::string& text) const {
  if (table == kStacks) {
    const StackNode& node = profile_.stacks[stacks_.ids()[row]];
    const u32 frame = before_.frames + frames_.of(node.frame);
    std::array<char, 32> room{};
    text.append(room.data(), node.caller == 0
                                 ? fmt::format_to(room.data(), FMT_COMPILE("[null,{}]"), frame)
                                 : fmt::format_to(room.data(), FMT_COMPILE("[{},{}]"),
                                                  before_.stacks + stacks_.of(node.caller), frame));
    return;
  }
  const ProfileFrame frame = profile_.frames[frames_.ids()[row]];
  text += table == kFrames
              ? fmt::format(FMT_COMPILE("[{},false,0,null,null,null,null,{},0]"),
                            before_.frames + row, formats::is_kernel(frame.mode) ? 1 : 0)
              : formats::json_string(fmt::format("{} (in {})", frame_name(profile_, frame),
                                                 profile_.texts[profile_.module_of(frame).name]));
}

void GeckoTables::write(Table table, u32 first, u32 end,
                        const std::function<void(std::string_view)>& sink) const {
  std::string text;
  for (u32 row = first; row < end; ++row) {
    if (row > 0 || before_.stacks > 0) text += ',';
    append_row(table, row, text);
    if (text.size() < 64 * kKiB && row + 1 < end) continue;
    sink(text);
    text.clear();
  }
}

}  // namespace pipex::pipeline
