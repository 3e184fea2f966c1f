"""Plants one-line faults in a copy of the sources, and counts those that the tests catch.

All faults are compiled into one build, each behind a switch. A run with none switched on shows which
suites reach which fault. Each fault then runs against those suites, the quickest first.
With --flags, each fault is a command-line flag that pipex accepts and ignores.
"""

import argparse
import hashlib
import itertools
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COPY = ROOT / "build-mutate"
FOLDERS = ["formats", "pipeline", "stages", "cli", "packaging/api"]
FAULT_COUNT, LEAST_CAUGHT = 50, 45
JOBS = os.cpu_count() or 1

SWAPS = [(" == ", " != "), (" < ", " >= "), (" > ", " <= "), (" && ", " || "), (" + ", " - "),
         (" += ", " -= "), (" * ", " / "), ("true", "false"), ("std::min", "std::max")]

# Faults that once passed every test. Each has its file, the text before the expression, the
# expression, and the wrong one.
KNOWN_FAULTS = [
    ("pipeline/compare/statistics.cpp", "after_.variance / ", "after_.runs", "before_.runs"),
    ("pipeline/views/diff/comparison_words.cpp", "return ", "kExplanations",
     'std::array{"", "inlining", "noise", "uniform"}'),
    ("pipeline/profile/shrink_profile.cpp", ".state = ", "label.state", "ThreadState::unknown"),
    ("pipeline/recorder/perf_source.cpp", "(5, 1) && ", '!flags.has({"all-cpus", "cpu"})',
     'flags.has({"all-cpus", "cpu"})'),
    ("cli/file_export.cpp", '"PIPEX_WINDOW_END_NS={}", ', "end", "start"),
    ("stages/process_tracker.cpp", "Stage::before_change(", "*change",
     "pipeline::Change{pipeline::Change::Kind::tasks, change->pid}"),
]

# Flags without help are accepted only for perf's sake.
FLAG_FAULT = ("cli/flags.cpp", "flag.apply(", "if (flag.help.empty() || !pipex_fault(flag.name)) flag.apply(")

# The sources with faults include this.
SWITCH = """#pragma once
#include <fcntl.h>
#include <unistd.h>
#include <cstdlib>
#include <string>
inline bool pipex_fault(const std::string& name) {
  if (const char* folder = std::getenv("PIPEX_FAULTS_REACHED"))
    ::close(::creat((folder + ("/" + name)).c_str(), 0666));
  const char* fault = std::getenv("PIPEX_FAULT");
  return fault != nullptr && fault == name;
}
template <int kNumber>
bool pipex_fault() {
  static const bool is_on = pipex_fault(std::to_string(kNumber));
  return is_on;
}
"""


@dataclass(frozen=True)
class Fault:
    """Some text of a line, and the wrong text that takes its place."""

    path: str
    line: int
    start: int
    right: str
    wrong: str
    is_statement: bool

    def planted_in(self, text: str, number: int) -> str:
        switch = f"pipex_fault<{number}>()"
        either = (f"{{ if ({switch}) {{ {self.wrong} }} else {{ {self.right} }} }}"
                  if self.is_statement else f"({switch} ? ({self.wrong}) : ({self.right}))")
        lines = text.split("\n")
        old = lines[self.line - 1]
        lines[self.line - 1] = old[:self.start] + either + old[self.start + len(self.right):]
        return "\n".join(lines)

    def __str__(self) -> str:
        return f"{self.path}:{self.line}\n    - {self.right}\n    + {self.wrong}"


@dataclass
class Suite:
    name: str
    command: list[str]
    seconds: float = 0
    reached: frozenset[str] = frozenset()

    def passes(self, variables: dict[str, str], timeout: float) -> bool:
        with subprocess.Popen(self.command, env=os.environ | variables, cwd=COPY / "build",
                              stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL, start_new_session=True) as process:
            try:
                return process.wait(timeout) in (0, 77)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                return False


def tracked(*patterns: str) -> list[str]:
    listing = subprocess.check_output(
        ["git", "ls-files", "--cached", "--others", "--exclude-standard", *patterns], cwd=ROOT, text=True)
    return [path for path in listing.splitlines() if (ROOT / path).exists()]


def without_strings(code: str) -> str:
    return re.sub(r""""(\\.|[^"\\])*"|'(\\.|[^'\\])'""", lambda found: "_" * len(found[0]), code)


def wrong_forms(code: str) -> Iterator[str]:
    bare = without_strings(code)
    for first, second in SWAPS:
        for old, new in ((first, second), (second, first)):
            for found in re.finditer(rf"\b{old}\b" if old[0] != " " else re.escape(old), bare):
                yield code[:found.start()] + new + code[found.end():]
    for found in re.finditer(r"!(?!=)", bare):
        yield code[:found.start()] + code[found.end():]


def faults_in(path: str) -> Iterator[Fault]:
    """Those of conditions, initial values and statements that take one line, inside functions."""
    lines = [line[:len(without_strings(line).split("//")[0])].rstrip()
             for line in (ROOT / path).read_text().split("\n")]
    for number, (before, line, after) in enumerate(zip(lines, lines[1:], lines[2:]), start=2):
        bare = without_strings(line)
        if not line.startswith(" ") or any(bare.count(a) != bare.count(b) for a, b in zip("([", ")]")):
            continue
        is_whole = before[-1:] in ("", ";", "{", "}") and not after.lstrip().startswith("else")
        found = re.fullmatch(r" +(?:\} else )?if \((.*)\)(?: \{)?", bare)
        found = found or (re.fullmatch(r" +const [\w:<>]+ \w+ = (.*);", bare) if is_whole else None)
        is_statement = found is None
        if is_statement and is_whole:
            found = re.fullmatch(r" +((?:(?:return|if|for) |[\w:.>*+\[\]-]+(?:\(| [-+|]?= )).*;)", bare)
        if found is None:
            continue
        right = line[found.start(1):found.end(1)]
        wrongs = list(wrong_forms(right))
        if is_statement and not right.startswith("return"):
            wrongs.append(";")
        for wrong in wrongs:
            yield Fault(path, number, found.start(1), right, wrong, is_statement)


def compiles(fault: Fault) -> bool:
    source = SWITCH + fault.planted_in((ROOT / fault.path).read_text(), 0)
    command = ["clang++", "-std=c++20", "-fsyntax-only", "-w", "-I.", "-Ipackaging/include",
               '-DPIPEX_VERSION=""', "-x", "c++", "-"]
    return subprocess.run(command, input=source, text=True, cwd=ROOT, capture_output=True).returncode == 0


def seeded_faults(seed: int) -> list[Fault]:
    """The folders take turns, and each gives its faults in the order of their hashes.

    A hash is of the text and not of the line's number, so an edit elsewhere leaves the draw alone.
    """
    def rank(text: str) -> bytes:
        return hashlib.sha256(f"{seed} {text}".encode()).digest()

    by_folder: dict[str, list[Fault]] = {}
    for path in tracked(*(f"{folder}/*.cpp" for folder in FOLDERS)):
        by_folder.setdefault(os.path.dirname(path), []).extend(faults_in(path))
    folders = sorted(by_folder, key=rank)
    turns = list(itertools.islice(itertools.cycle(folders), FAULT_COUNT))

    def draw(folder: str) -> list[Fault]:
        ranked = sorted(by_folder[folder], key=lambda f: rank(f"{f.path} {f.right} {f.wrong}"))
        first_of_line = {(f.path, f.line): f for f in reversed(ranked)}
        usable = (f for f in ranked if first_of_line[f.path, f.line] is f and compiles(f))
        return list(itertools.islice(usable, turns.count(folder)))

    with ThreadPoolExecutor(JOBS) as pool:
        return sorted(itertools.chain(*pool.map(draw, folders)), key=lambda f: (f.path, f.line))


def known_faults() -> Iterator[Fault]:
    for path, before, right, wrong in KNOWN_FAULTS:
        text = (ROOT / path).read_text()
        if text.count(before + right) != 1:
            sys.exit(f"{path} must hold `{before}{right}` once; update KNOWN_FAULTS")
        head = text[:text.index(before + right) + len(before)].split("\n")
        yield Fault(path, len(head), len(head[-1]), right, wrong, False)


def build(faults: list[Fault]) -> None:
    wanted = {path: (ROOT / path).read_bytes() for path in tracked()} | {"switch.h": SWITCH.encode()}
    for number, fault in enumerate(faults, start=1):
        wanted[fault.path] = fault.planted_in(wanted[fault.path].decode(), number).encode()
    flags_path, applies, may_ignore = FLAG_FAULT
    wanted[flags_path] = wanted[flags_path].replace(applies.encode(), may_ignore.encode(), 1)
    for path in {fault.path for fault in faults} | {flags_path}:
        wanted[path] = b'#include "switch.h"\n' + wanted[path]
    for copy in COPY.rglob("*.cpp"):
        if not copy.is_relative_to(COPY / "build") and str(copy.relative_to(COPY)) not in wanted:
            copy.unlink()
    for path, contents in wanted.items():  # A file that is left alone is not compiled again.
        copy = COPY / path
        if not copy.exists() or copy.read_bytes() != contents:
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(contents)
            copy.chmod(0o755 if os.access(ROOT / path, os.X_OK) else 0o644)
    subprocess.run(["cmake", "--preset", "release", "-DPIPEX_WERROR=OFF", "-DCMAKE_CXX_FLAGS=-w"],
                   cwd=COPY, check=True, stdout=subprocess.DEVNULL)
    subprocess.run(["cmake", "--build", "build", "-j", str(JOBS)], cwd=COPY, check=True,
                   stdout=sys.stderr)


def measured_suites() -> list[Suite]:
    def measure(suite: Suite) -> Suite:
        with tempfile.TemporaryDirectory() as folder:
            start = time.monotonic()
            if not suite.passes({"PIPEX_FAULTS_REACHED": folder}, timeout=1500):
                sys.exit(f"{suite.name} fails with no fault")
            suite.seconds = time.monotonic() - start
            suite.reached = frozenset(os.listdir(folder))
        return suite

    listing = json.loads(subprocess.check_output(["ctest", "--show-only=json-v1"], cwd=COPY / "build"))
    suites = [Suite(test["name"], test["command"]) for test in listing["tests"]
              if test["name"].endswith("_test")]
    with ThreadPoolExecutor(JOBS) as pool:
        return sorted(pool.map(measure, suites), key=lambda suite: suite.seconds)


def is_caught(name: str, text: str, suites: list[Suite]) -> bool:
    reaching = [suite for suite in suites if name in suite.reached]
    # The suite of the fault's own file is the likeliest.
    reaching.sort(key=lambda suite: f"/{suite.name.removesuffix('_test')}.cpp:" not in text)
    for suite in reaching:
        if not suite.passes({"PIPEX_FAULT": name}, timeout=10 + 3 * suite.seconds):
            print(f"caught by {suite.name}: {text}", flush=True)
            return True
    print(f"MISSED by the {len(reaching)} suites that reach it: {text}", flush=True)
    return False


def count_caught(texts: dict[str, str], suites: list[Suite]) -> int:
    with ThreadPoolExecutor(JOBS) as pool:
        return sum(pool.map(is_caught, texts, texts.values(), itertools.repeat(suites)))


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/mutate", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="another seed draws other faults")
    parser.add_argument("--list", action="store_true", help="print the faults, and run nothing")
    parser.add_argument("--flags", action="store_true", help="ignore each flag in turn instead")
    parser.add_argument("--check", action="store_true", help="only check that the known faults still apply")
    arguments = parser.parse_args()
    known_ones = list(known_faults())
    if arguments.check:
        return 0
    faults = seeded_faults(arguments.seed) + known_ones
    texts = [(str(number), str(fault)) for number, fault in enumerate(faults, start=1)]
    if arguments.list:
        print("\n".join(text for _, text in texts))
        return 0
    build(faults)
    suites = measured_suites()
    if arguments.flags:
        flags = sorted({name for suite in suites for name in suite.reached if not name.isdigit()})
        caught = count_caught({name: f"--{name} is ignored" for name in flags}, suites)
        print(f"caught {caught} of {len(flags)} ignored flags")
        return 0
    known = count_caught(dict(texts[-len(KNOWN_FAULTS):]), suites)
    drawn = count_caught(dict(texts[:-len(KNOWN_FAULTS)]), suites)
    print(f"caught {drawn} of {FAULT_COUNT} drawn faults, and {known} of {len(KNOWN_FAULTS)} known ones")
    return 0 if drawn >= LEAST_CAUGHT and known == len(KNOWN_FAULTS) else 1


if __name__ == "__main__":
    sys.exit(main())
