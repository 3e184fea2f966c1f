#include "formats/text/stable_name.h"

#include <re2/re2.h>
#include <array>
#include <deque>

#include "formats/text/numbers.h"
#include "formats/text/short_name.h"

namespace pipex::formats {
namespace {
struct Rewrite {
  std::string_view needle;  // The regex runs only on names that contain this.
  const char* pattern;
  const char* replacement;
};

constexpr std::array kRewrites{
    // Clones and parts that gcc, LLVM and BOLT make of a function, and symbol versions.
    Rewrite{" [clone ", R"( \[clone (\.[\w.]+)\])", R"(\1)"},
    Rewrite{" (.", R"( \((\.[\w.]+)\)$)", R"(\1)"},
    Rewrite{".", kCloneSuffix, ""},
    Rewrite{".", R"(^([A-Za-z_][\w$]*)(\.\d+)+$)", R"(\1)"},
    // Go's symbol table marks assembly functions, and its own table of functions does not.
    Rewrite{".abi", R"(\.abi(0|internal)$)", ""},
    Rewrite{"@", R"(@@?[A-Z][A-Z_]*_\d[\d.]*$)", ""},
    // Rust's hashes: of a symbol, demangled or not; of a crate; and of a file that cargo built.
    Rewrite{"::h", R"(::h[0-9a-f]{16}\b)", ""},
    Rewrite{"17h", R"(^(_ZN.*)17h[0-9a-f]{16}E$)", R"(\1E)"},
    Rewrite{"]::", R"(\[[0-9a-f]{8,16}\]::)", "::"},
    Rewrite{"-", R"(^(\[.*)-[0-9a-f]{16}(\.so)?\]$)", R"(\1\2])"},
    // Code with no name, which is called after its process.
    Rewrite{"[", R"(^\[(perf|jitted|jit)-\d+(-\d+)?\.(map|so|dump)\]$)", "[JIT]"},
    Rewrite{"bpf_prog_", R"(^bpf_prog_[0-9a-f]{16}_)", "bpf_prog_"},
    // Classes that a JVM generates.
    Rewrite{"$$Lambda", R"(\$\$Lambda(\$\d+)?([/.+_](0x[0-9a-f]+|\d+))?)", "$$Lambda"},
    Rewrite{"LambdaForm$", R"((LambdaForm\$\w+)[/.]\d+\b)", R"(\1)"},
    Rewrite{"$$", R"((\$\$\w*CGLIB\$\$)[0-9a-f]+)", R"(\1)"},
    Rewrite{"Proxy", R"((proxy\d*[./])?\$Proxy\d+)", "$Proxy"},
    Rewrite{"Accessor", R"((Generated\w+Accessor)\d+)", R"(\1)"},
    // Thread and process IDs: the collapsers and perf, async-profiler, py-spy, .NET and Austin.
    Rewrite{"-", R"(^([^ (]*[^ (0-9-][^ (]*)-(\d{3,}|[\d?]+/\d+)$)", R"(\1)"},
    Rewrite{":", R"(^:\d+$)", "[task]"},
    Rewrite{"id", R"(\b([tp]id)[ =:]+\d+)", R"(\1)"},
    Rewrite{"hread",
            R"((?i)\b(thread)(?:[ #-]+|_\d{3})(\d+|0x[0-9a-f]+|\((\d+|0x[0-9a-f]+)\))($|[ :\]]))",
            R"(\1\4)"},
    Rewrite{"rocess", R"((?i)^(process(32|64)?)(?: \d+|( \S+) \(\d+\)| \(\d+\)))", R"(\1\3)"},
    Rewrite{"T", R"(^T\d+:[0-9a-f]+$)", "T"},
    Rewrite{"P", R"(^P\d{4,}$)", "P"},
    // Where a closure is: clang and Rust.
    Rewrite{" at ", R"(\((lambda|unnamed \w+) at (?:[^():]*/)?([^():/]+):\d+:\d+\))",
            R"((\1 at \2))"},
    Rewrite{"closure@", R"(closure@(?:[^{}:]*/)?([^{}:/]+):\d+:\d+(: \d+:\d+)?)", R"(closure@\1)"},
    // A line of Ruby's backtraces.
    Rewrite{":in ", R"(^(?:\S*/)?([^/\s]+):\d+:in )", R"(\1:in )"},
    // An address, but no template's argument.
    Rewrite{"0x", R"((^|[^<, ]|[^,] )0x[0-9a-fA-F]{6,})", R"(\10x)"},
    // Tiers and serial numbers: V8, WebAssembly, SpiderMonkey, .NET, Julia, LuaJIT and PHP.
    Rewrite{":", R"(^(JS|LazyCompile|Function|Script|Eval|InterpretedFunction):[~^+*]?'?)", "JS:"},
    Rewrite{" ", R"(^[~^+*]'?([\w$.<> ]* \S.*:\d+(:\d+)?)$)", R"(\1)"},
    Rewrite{"-", R"((-\d+)?-(liftoff|turbofan)$)", ""},
    Rewrite{": ", R"(^(Baseline|BaselineInterpreter|Interpreter|Ion): )", "JS: "},
    Rewrite{")[",
            R"(\)\[(QuickJitted|MinOptJitted|Optimized|PreJIT|ReadyToRun|Instrumented|Tier)\w*\]$)",
            ")"},
    Rewrite{"_", R"(^((julia|japi[13]|jfptr|jlcapi|jlplt)_.*)_\d+$)", R"(\1)"},
    Rewrite{"TRACE", R"(^TRACE[_-]\d+(::|\$))", R"(TRACE\1)"},
};

constexpr auto kAnyBytes = RE2::Latin1;

// Where the path starts that `text` ends in.
std::size_t start_of_path(std::string_view text) {
  if (const auto url = text.find("file://"); url != std::string_view::npos) return url;
  // An absolute path may contain blanks.
  for (auto at = text.find('/'); at != std::string_view::npos; at = text.find('/', at + 1)) {
    if (at == 0 || std::string_view(" (@:").find(text[at - 1]) != std::string_view::npos) return at;
  }
  return text.find_last_of(" (@:") + 1;
}
}  // namespace

struct NameStabilizer::Patterns {
  Patterns() {
    for (const Rewrite& rewrite : kRewrites) rewrites.emplace_back(rewrite.pattern, kAnyBytes);
  }

  std::deque<RE2> rewrites;
  // These end a name, and capture a line, a column and a bracket.
  RE2 script{
      R"(\.(?:[cm]?[jt]sx?|py[cx]?|e?rb|lua|php|jl|p[lm]|exs?|erl|dart|java|kt|scala|go|rs|c|cc|cpp|h)(?::(\d+))?(?::(\d+))?(\)?)$)",
      kAnyBytes};
  RE2 line_and_column{R"(:(\d+):(\d+)(\)?)$)", kAnyBytes};
  // The line and the column of an anonymous function, as pprof for Node.js gives them.
  RE2 marked_position{R"(:L#(\d+)(?::C#(\d+))?)", kAnyBytes};
  // The line that ran, as in "App.run:12" and "app.py:run:L12".
  RE2 closing_line{R"(([\w>$])(?::L?| line )\d+(>?)$)", kAnyBytes};
  // Compilers number the closures of a function: gcc and Rust, clang, Go and Java.
  RE2 closure_number{R"((\)#|\{lambda#|\{closure#|::\$_|\w\.func|lambda\$\w+\$)(\d{1,4})\b)",
                     kAnyBytes};
  RE2 ocaml_stamp{R"(^(caml[A-Z].*|[A-Z]\w*\..*fun)_(\d+)$)", kAnyBytes};
};

NameStabilizer::NameStabilizer() : patterns_(std::make_unique<Patterns>()) {}
NameStabilizer::~NameStabilizer() = default;

void NameStabilizer::take_out_script(StableName& stable) const {
  std::string& name = stable.name;
  std::string line, column, bracket;
  const bool is_located =
      (name.find('.') != std::string::npos &&
       RE2::PartialMatch(name, patterns_->script, &line, &column, &bracket)) ||
      (name.find(' ') != std::string::npos &&
       RE2::PartialMatch(name, patterns_->line_and_column, &line, &column, &bracket));
  if (!is_located && !name.starts_with("py::")) return;
  const std::size_t end = name.size() - bracket.size() - (line.empty() ? 0 : line.size() + 1) -
                          (column.empty() ? 0 : column.size() + 1);
  const std::size_t start = start_of_path(std::string_view(name).substr(0, end));
  // Go's and Java's names have slashes too.
  if (start == 0 && line.empty()) return;
  const std::size_t file = std::max(start, name.find_last_of("/\\", end - 1) + 1);
  // With no column, the line may be the one that ran, and not where the function starts.
  stable.position = {name.substr(start, file - start),
                     column.empty() ? 0 : parse_number<u64>(line).value_or(0),
                     parse_number<u64>(column).value_or(0)};
  name = name.substr(0, start) + name.substr(file, end - file) + bracket;
}

// A new closure changes the numbers of those after it.
void NameStabilizer::take_out_closure_numbers(StableName& stable) const {
  constexpr u64 kMostClosures = 10'001;
  if (stable.name.find_first_of("#$.") == std::string::npos) return;
  re2::StringPiece rest = stable.name;
  for (std::string mark, number;
       RE2::FindAndConsume(&rest, patterns_->closure_number, &mark, &number);)
    stable.position.closure =
        stable.position.closure * kMostClosures + parse_number<u64>(number).value_or(0) + 1;
  RE2::GlobalReplace(&stable.name, patterns_->closure_number, R"(\1)");
}

StableName NameStabilizer::operator()(std::string_view name) const {
  StableName stable{std::string(name)};
  for (std::size_t i = 0; i < kRewrites.size(); ++i) {
    if (stable.name.find(kRewrites[i].needle) != std::string::npos)
      RE2::GlobalReplace(&stable.name, patterns_->rewrites[i], kRewrites[i].replacement);
  }
  take_out_script(stable);
  if (std::string line, column;
      stable.name.find(":L#") != std::string::npos &&
      RE2::PartialMatch(stable.name, patterns_->marked_position, &line, &column)) {
    stable.position.line = parse_number<u64>(line).value_or(0);
    stable.position.column = parse_number<u64>(column).value_or(0);
    RE2::Replace(&stable.name, patterns_->marked_position, "");
  }
  if (stable.name.find_first_of("0123456789") != std::string::npos)
    RE2::Replace(&stable.name, patterns_->closing_line, R"(\1\2)");
  take_out_closure_numbers(stable);
  std::string unstamped;
  if (stable.name.find('_') != std::string::npos &&
      RE2::FullMatch(stable.name, patterns_->ocaml_stamp, &unstamped, &stable.position.line))
    stable.name = std::move(unstamped);
  if (stable.name.empty()) stable.name = name;
  return stable;
}

}  // namespace pipex::formats
