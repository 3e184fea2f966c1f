#pragma once

#include "stages/chains/pass.h"

namespace pipex::cli {

// Turns the times of a selection from shares into times, by reading the recording once for its
// first and last samples. Throws for an input that cannot be read twice.
std::vector<pipeline::Selection::Range> times_of_shares(const pipeline::Selection& selection,
                                                        const pipeline::Input& input,
                                                        const pipeline::Services& services);

}  // namespace pipex::cli
