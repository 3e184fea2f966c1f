#include "formats/perf/data_source.h"

#include <array>

namespace pipex::formats {

namespace {
constexpr u64 kHitBit = 2, kMissBit = 4;

// The names of the set bits, with " or " between them. A bit may have no name.
std::string alternatives(u64 bits, std::initializer_list<std::string_view> names) {
  std::string text;
  for (const std::string_view name : names) {
    if ((bits & 1) != 0 && !name.empty()) text.append(text.empty() ? "" : " or ").append(name);
    bits >>= 1;
  }
  return text;
}
std::string or_not_known(const std::string& text) { return text.empty() ? "N/A" : text; }
}  // namespace

std::string DataSource::operation() const {
  return or_not_known(alternatives(bits(0, 5), {"", "LOAD", "STORE", "PFETCH", "EXEC"}));
}

// Newer kernels give a level's number, and older ones only bits.
std::string DataSource::level() const {
  constexpr std::array kLevels{
      "",     "L1",       "L2",  "L3",  "L4",        "L2 MHB",  "Memory-side Cache",
      "L0",   "Uncached", "CXL", "I/O", "Any cache", "LFB/MAB", "RAM",
      "PMEM", ""};
  constexpr std::array kHops{
      "", "core, same node ", "node, same socket ", "socket, same board ", "board ", "", "", ""};
  const u64 levels = bits(5, 14);
  std::string text = kLevels[bits(33, 4)];
  if (!text.empty()) {
    text = std::string(bits(37, 1) != 0 ? "Remote " : "") + kHops[bits(43, 3)] + text;
  } else {
    text =
        alternatives(levels, {"", "", "", "L1", "LFB/MAB", "L2", "L3", "Local RAM",
                              "Remote RAM (1 hop)", "Remote RAM (2 hops)", "Remote Cache (1 hop)",
                              "Remote Cache (2 hops)", "I/O", "Uncached"});
  }
  if (text.empty()) return "N/A";
  return text + ((levels & kHitBit) != 0 ? " hit" : (levels & kMissBit) != 0 ? " miss" : "");
}

std::string DataSource::snoop() const {
  return or_not_known(alternatives(bits(19, 5) | bits(38, 2) << 5,
                                   {"N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer"}));
}

std::string DataSource::tlb() const {
  const u64 levels = bits(26, 7);
  return or_not_known(alternatives(levels, {"N/A", "", "", "L1", "L2", "Walker", "Fault"})) +
         ((levels & kHitBit) != 0 ? " hit" : "") + ((levels & kMissBit) != 0 ? " miss" : "");
}

std::string DataSource::lock() const {
  return bits(24, 1) != 0 ? "N/A" : bits(25, 1) != 0 ? "Yes" : "No";
}

std::string DataSource::blocking() const {
  constexpr std::array kCauses{"N/A", "Data", "Addr", "Data Addr"};
  return kCauses[bits(40, 1) != 0 ? 0 : bits(41, 2)];
}

}  // namespace pipex::formats
