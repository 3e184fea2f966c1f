#!/usr/bin/env bash
# Programs written against the headers of release 0.1 build against today's, and say what they said.
# shellcheck source=test/support/scratch.sh
source "$(dirname "$0")/../support/scratch.sh"
cmake --install "$build" --prefix installed >/dev/null

mkdir user
cp "$root/test/packaging/released_program.cpp" user
sed -n 's/^\([a-z][^:]*\):.*/#include "\1"/p' "$root/packaging/compat/headers.txt" >user/headers.cpp
expect "released headers" "$(wc -l <user/headers.cpp)" 126
cat >user/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)
find_package(pipex 0.1 REQUIRED)
add_compile_options(-Wall -Wextra -Werror)
add_executable(program released_program.cpp headers.cpp)
target_link_libraries(program PRIVATE pipex::pipex)
END
cmake -S user -B out -G Ninja -DCMAKE_PREFIX_PATH="$PWD/installed" >/dev/null
cmake --build out >log || { cat log && exit 1; }

# The sum is of what the program prints when it is built against release 0.1 itself. Of its
# picture, the frames and their figures count, and not how they are drawn.
without_drawing() { sed -E '/<\?xml/,/<\/svg>/ { s/.*<title>(.*)<\/title>.*/\1/; t; s/<\?xml.*//; t; d }'; }
expect "the output" "$(out/program "$root/examples/workload.data" "$root/examples" | without_drawing | cksum)" "1252291738 43186"
