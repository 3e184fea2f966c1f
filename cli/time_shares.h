#pragma once

#include "stages/chains/pass.h"

namespace pipex::cli {

// Converts --time percentages to timestamps, by reading the recording once to find its first and
// last samples. Throws for an input that cannot be read twice.
std::vector<pipeline::Selection::Range> times_of_shares(const pipeline::Selection& selection,
                                                        const pipeline::Input& input,
                                                        const pipeline::Services& services);

}  // namespace pipex::cli
