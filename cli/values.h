#pragma once
#include "pipeline/samples/selection.h"

// The values of flags. Each of these throws std::runtime_error, quoting what it cannot read.
namespace pipex::cli {
u64 parse_count(std::string_view text);
u32 parse_count_from_one_to(u32 most, std::string_view text);
// With or without '%'.
double parse_percent(std::string_view text);
// The same, up to 100.
double parse_share(std::string_view text);
// "64M", "1g", "512MiB": all units are powers of 1024.
u64 parse_size(std::string_view text);
// "500ms", "10s", "5m", "1h", in nanoseconds. A bare number has `usual_unit` of them.
u64 parse_duration(std::string_view text, u64 usual_unit = kSecond);
// "a,b", where "file://PATH" stands for the lines of a file. A comma inside <> or () is part of a
// name.
std::vector<std::string> parse_list(std::string_view text);
// "0,2-5"
std::vector<pipeline::Selection::Range> parse_cpus(std::string_view text);
// "START,STOP" in seconds, either of which may be left out; several are separated by blanks.
std::vector<pipeline::Selection::Range> parse_times(std::string_view text);
// "10%/2" for the second tenth, "10%" for the first, or "0%-10%"; several are separated by commas.
std::vector<pipeline::Selection::Range> parse_time_shares(std::string_view text);
// The place of the word among the choices.
std::size_t parse_choice(std::string_view text, std::initializer_list<std::string_view> choices);
// A path that must exist.
std::string existing_path(const std::string& path);
}  // namespace pipex::cli
