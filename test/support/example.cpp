#include "test/support/example.h"

#include <fmt/core.h>

#include "formats/text/lines.h"

namespace pipex::test {
namespace {
struct AssembledFile {
  Binary binary;
  std::string contents;
};

// Each function comes with the number of its source file.
AssembledFile assemble_example(const Workspace& workspace, const std::string& name, char id_digit,
                               std::string source,
                               const std::vector<std::pair<std::string, int>>& functions) {
  for (int line = 0; const auto& [function, file] : functions) {
    source += fmt::format(
        ".globl {0}\n.type {0},%function\n{0}:\n.loc {1} {2}\nnop\n.balign 16\n"
        ".loc {1} {2}+1\nnop\n.balign 256\n.size {0},256\n",
        function, file, line += 10);
  }
  return {workspace.compile(name, source,
                            "gcc -x assembler -shared -nostdlib -fdebug-prefix-map=$PWD=. "
                            "-Wl,-Ttext=0x1000,--build-id=0x" +
                                std::string(40, id_digit)),
          Workspace::read(name)};
}
}  // namespace

std::string squeezed(std::string_view text) {
  std::string result;
  for (const auto line : formats::split(text, "\n")) {
    const char* gap = result.empty() ? "" : "; ";
    for (const auto word : formats::split(line, " \t"))
      result.append(std::exchange(gap, " ")).append(word);
  }
  return result;
}

Example::Example() {
  // Assembled once for all the tests of a process.
  static const AssembledFile kApp =
      assemble_example(*this, "app", 'a', ".file 1 \"src/app.c\"\n.file 2 \"src/parse.c\"\n",
                       {{"main", 1}, {"parse", 2}, {"draw", 1}, {kPaint, 1}});
  static const AssembledFile kLibrary = assemble_example(
      *this, "libc.so", 'c', ".file 1 \"src/alloc.c\"\n", {{"alloc", 1}, {"release", 1}});
  app = kApp.binary;
  libc = kLibrary.binary;
  write(app.path = path("app"), kApp.contents);
  write(libc.path = path("libc.so"), kLibrary.contents);
}

u64 Example::at(const std::string& function, u64 offset) const {
  return offset + (app.symbols.contains(function) ? kBase + app.symbols.at(function)
                                                  : kLibraryBase + libc.symbols.at(function));
}

StreamBuilder Example::started(const StreamBuilder::Options& options) const {
  StreamBuilder stream(options);
  stream.feature(formats::feature::kOsRelease, "0.1-example");
  return stream.comm(7, "app").map(app.code()).map(libc.code(7, kLibraryBase));
}

StreamBuilder::SampleFields Example::in(std::string_view stack, u64 period) const {
  StreamBuilder::SampleFields sample{.period = period};
  for (const auto function : formats::split(stack, ";")) {
    if (sample.ip != 0) sample.callers.insert(sample.callers.begin(), sample.ip);
    sample.ip = at(std::string(function));
  }
  return sample;
}

std::string Example::profile() const {
  StreamBuilder stream = started();
  for (int i = 0; i < 4; ++i) stream.sample(in("main;parse;alloc", 20));
  stream.sample(in("main;draw;alloc", 40));
  for (int i = 0; i < 2; ++i) stream.sample(in("main;parse", 25));
  for (int i = 0; i < 3; ++i) stream.sample(in("main;draw", 10));
  return stream.pipe();
}

std::string Example::inlined_profile() const {
  constexpr u64 kStart = 0x7f2000000000;
  const Binary binary = compile("inlined.so", R"(static volatile int sink;
static inline __attribute__((always_inline)) void inner(void) { __asm__ volatile(".globl spot; .hidden spot; spot: .fill 8,1,0x90"); }
static inline __attribute__((always_inline)) void outer(void) { inner(); sink++; }
void host(void) { sink++; outer(); sink++; }
)",
                                "gcc -x c -shared -fPIC -nostdlib -O1 -g");
  run("objcopy -N spot inlined.so");  // Or the label would name the place.
  return started()
      .map(binary.code(7, kStart))
      .sample({.ip = binary.at("spot", kStart), .callers = {at("main")}})
      .pipe();
}

StreamBuilder Example::kernel_profile() const {
  write("kallsyms", "ffffffff81000000 T _text\nffffffff81000100 T schedule\n");
  constexpr u64 kSchedule = kKernelText + 0x104;
  return started()
      .kernel(kKernelText, 0x1000)
      .sample(
          {.ip = kSchedule,
           .mode = CpuMode::kernel,
           .chain = {formats::context::kKernel, kSchedule, formats::context::kUser, at("main")}});
}

StreamBuilder Example::seeks(const std::vector<i32>& sectors, u64 more_fields) const {
  StreamBuilder stream = started({.fields = field::kRaw | more_fields, .type = 2, .config = 65});
  stream.tracepoint("disk",
                    "name: seek\nID: 65\nformat:\n"
                    "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
                    "\tfield:int sector;\toffset:8;\tsize:4;\tsigned:1;\n\n"
                    "print fmt: \"sector=%d\", REC->sector\n");
  for (const i32 sector : sectors) {
    const Buffer raw = stream.fields().put(u16{65}).put_zeros(6).put(sector).take();
    stream.sample({.ip = at("main"), .raw = std::string(formats::as_text(raw))});
  }
  return stream;
}

StreamBuilder Example::with_wall_clock() const {
  StreamBuilder stream = started();
  // A version, the clock's ID, and one moment on each clock.
  return stream.feature(
      formats::feature::kClockData,
      stream.fields().put(1).put(1).put(u64{1'700'000'000'000'000'000}).put(u64{1'000'000'000}));
}

std::string Example::printed(const std::string& line, const std::string& input) const {
  std::string text = run(line, input);
  const std::string directory = path("");
  for (auto found = text.find(directory); found != std::string::npos; found = text.find(directory))
    text.replace(found, directory.size(), "/");
  return text;
}

std::string Example::report(const std::string& flags, const std::string& stream) const {
  const std::string text = printed("pipex report " + flags + " | sed 's/ *$//'", stream);
  return fmt::format("\n{}\n", formats::trimmed_end(text));
}

std::string Example::table(const std::string& flags, const std::string& stream) const {
  return squeezed(run("pipex report -q -g none " + flags, stream));
}

std::string Example::refusal(const std::string& line, const std::string& input) const {
  const Outcome outcome = shell(line, input);
  if (outcome.status != 2 || !outcome.out.empty() || !outcome.err.starts_with("pipex: "))
    return fmt::format("exit {}: {}{}", outcome.status, outcome.out, outcome.err);
  const std::string message = outcome.err.substr(7);
  return std::string(formats::trimmed_end(message.substr(0, message.find(" (see `pipex "))));
}
}  // namespace pipex::test
