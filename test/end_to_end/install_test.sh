#!/usr/bin/env bash
# The Debian package holds a working program, its manual, and a library that others can link.
# shellcheck source=test/support/scratch.sh
source "$(dirname "$0")/../support/scratch.sh"
cpack -G DEB --config "$build/CPackConfig.cmake" -B . >/dev/null
dpkg-deb -x pipex_*.deb unpacked
cmake --install "$build" --prefix installed >/dev/null
cp "$root/examples/workload.data" .

expect "the packaged program" "$(unpacked/usr/bin/pipex inject -B -q -i workload.data |
  unpacked/usr/bin/pipex export -q --format folded | cut -d';' -f1 | sort -u)" workload
grep -q 'memory\\-limit' unpacked/usr/share/man/man1/pipex.1
zsh -n unpacked/usr/share/zsh/vendor-completions/_pipex
# shellcheck disable=SC2016
expect "completion" "$(bash -c 'source unpacked/usr/share/bash-completion/completions/pipex
  COMP_WORDS=(pipex inject --unw) COMP_CWORD=2; _pipex; echo "${COMPREPLY[*]}"')" --unwind

cmake -S "$root/examples/longest_stack" -B example -DCMAKE_PREFIX_PATH="$PWD/installed" >/dev/null
cmake --build example >/dev/null
pipex export -q -i workload.data -o once.folded
expect "the example" "$(example/longest_stack twice.folded workload.data workload.data 2>/dev/null)" \
  "$(awk -F';' 'NF - 1 > most { most = NF - 1 } END { print most " frames" }' once.folded)"
expect "the example's profile" "$(cat twice.folded)" "$(awk '{ $NF = sprintf("%.0f", 2 * $NF) } 1' once.folded)"
