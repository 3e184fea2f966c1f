// A program of four phases, for measuring the regression gate: phases ROUNDS [PHASE COPIES]
// The named phase also makes needless copies of its records, which costs time in the allocator, in
// memcpy and in the destructors, and next to none in the phase itself. With "sorts" for the phase,
// `order` sorts needlessly instead, which leaves the heap and so the other phases as they are.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace {
using Records = std::vector<std::string>;

struct Regression {
  std::string phase;
  long copies = 0;
};

[[gnu::always_inline]] inline std::size_t copy_needlessly(const Regression& planted,
                                                          const char* phase,
                                                          const Records& records) {
  constexpr long kRecordsInACopy = 100;
  std::size_t size = 0;
  for (long copy = 0; planted.phase == phase && copy < planted.copies; ++copy)
    size += Records(records.begin(), records.begin() + kRecordsInACopy).back().size();
  return size;
}

[[gnu::noinline]] Records parse(const std::string& text, const Regression& planted) {
  Records records;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) records.push_back(line);
  records.back() += std::to_string(copy_needlessly(planted, "parse", records));
  return records;
}

[[gnu::noinline]] std::size_t tally(const Records& records, const Regression& planted) {
  std::map<std::string, int> counts;
  for (const std::string& record : records) ++counts[record.substr(0, 20)];
  return counts.size() + copy_needlessly(planted, "tally", records);
}

[[gnu::noinline]] std::size_t order(Records& records, const Regression& planted) {
  for (long sort = 0; planted.phase == "sorts" && sort < planted.copies; ++sort) {
    std::sort(records.begin(), records.end());
    std::reverse(records.begin(), records.end());
  }
  std::sort(records.begin(), records.end());
  return copy_needlessly(planted, "order", records) + records.front().size();
}

[[gnu::noinline]] std::size_t render(const Records& records, const Regression& planted) {
  std::ostringstream page;
  for (const std::string& record : records) page << record << ' ' << record.size() << '\n';
  return page.str().size() + copy_needlessly(planted, "render", records);
}
}  // namespace

int main(int argc, char** argv) {
  const long rounds = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 100;
  const Regression planted =
      argc > 3 ? Regression{argv[2], std::strtol(argv[3], nullptr, 10)} : Regression();
  std::string text;
  for (long line = 0; line < 10000; ++line)
    text += "customer number " + std::to_string(line * 7919 % 10007) +
            " placed an order of some length\n";
  std::size_t sum = 0;
  for (long round = 0; round < rounds; ++round) {
    Records records = parse(text, planted);
    sum += tally(records, planted) + order(records, planted) + render(records, planted);
  }
  return std::printf("%zu\n", sum) < 0 ? 1 : 0;
}
