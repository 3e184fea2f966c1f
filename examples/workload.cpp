// A small program to profile: workload [ROUNDS [STEPS_OF_MIXING]]
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

[[gnu::noinline]] unsigned long mix(unsigned long state, long steps) {
  for (; steps > 0; --steps) state = (state ^ (state >> 29)) * 0x9e3779b97f4a7c15 + 1;
  return state;
}

[[gnu::noinline]] unsigned long sort_numbers(unsigned long state) {
  std::vector<unsigned long> numbers(30000);
  for (auto& number : numbers) number = state = state * 6364136223846793005 + 1;
  std::sort(numbers.begin(), numbers.end());
  return numbers[100];
}

[[gnu::noinline]] unsigned long count_words(unsigned long state) {
  std::map<std::string, int> counts;
  for (unsigned long i = 0; i < 8000; ++i)
    ++counts["a rather long word " + std::to_string((state + i * i) % 3001)];
  return counts.size();
}

int main(int argc, char** argv) {
  const long rounds = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 200;
  const long steps = argc > 2 ? std::strtol(argv[2], nullptr, 10) : 1'000'000;
  unsigned long state = 1;
  for (long round = 0; round < rounds; ++round)
    state = mix(state, steps) + sort_numbers(state) + count_words(state);
  return std::fprintf(stderr, "%s", state == 0 ? "an unlikely result\n" : "") < 0 ? 1 : 0;
}
