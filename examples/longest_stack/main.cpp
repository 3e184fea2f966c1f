// Links the installed library and adds a stage of its own. It prints the depth of the deepest stack
// in some recordings, and writes them as one profile:
//
//   longest_stack all.svg a.data b.data
#include <pipex/pipex.h>

#include <algorithm>
#include <iostream>

namespace {
class LongestStack final : public pipex::SampleStage {
 public:
  bool on_sample(const pipex::Samples& sample, const Moment& /*moment*/) override {
    depth = std::max(depth, sample.stack.size());
    return true;
  }

  std::size_t depth = 0;
};
}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw std::runtime_error("usage: longest_stack OUTPUT RECORDING...");
  const pipex::Engine engine;
  LongestStack longest;
  const pipex::RecordingOptions options{.stages = {longest}};
  pipex::Profile all = engine.read(argv[2], options);
  for (int i = 3; i < argc; ++i) all.merge(engine.read(argv[i], options));
  all.write(argv[1]);
  std::cout << longest.depth << " frames\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
