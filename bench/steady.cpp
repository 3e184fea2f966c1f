// A server whose threads handle requests of random kinds and sizes until it is killed. With a
// second argument, its first thread also compacts once, after two seconds: steady THREADS [spike]
#include <algorithm>
#include <chrono>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {
using Clock = std::chrono::steady_clock;

[[gnu::noinline]] std::size_t rank(std::mt19937& random) {
  std::vector<std::size_t> numbers(1 + random() % 20000);
  std::generate(numbers.begin(), numbers.end(), std::ref(random));
  std::sort(numbers.begin(), numbers.end());
  return numbers[0];
}

[[gnu::noinline]] std::size_t tally(std::mt19937& random) {
  std::map<std::string, int> counts;
  for (auto left = random() % 5000; left > 0; --left) ++counts[std::to_string(random() % 999)];
  return counts.size();
}

[[gnu::noinline]] std::size_t compact(std::mt19937& random) {
  std::size_t sum = 0;
  for (const auto end = Clock::now() + std::chrono::milliseconds(300); Clock::now() < end;)
    sum += rank(random) + tally(random);
  return sum;
}

void serve(unsigned seed, bool spikes) {
  std::mt19937 random(seed);
  const auto due = Clock::now() + std::chrono::seconds(2);
  for (volatile std::size_t result = 0;;) {
    result = random() % 4 == 0 ? tally(random) : rank(random);
    if (spikes && Clock::now() > due) {
      result = result + compact(random);
      spikes = false;
    }
  }
}
}  // namespace

int main(int count, char** words) {
  for (int thread = count > 1 ? std::stoi(words[1]) : 1; thread > 1; --thread)
    std::thread(serve, thread, false).detach();
  serve(0, count > 2);
}
