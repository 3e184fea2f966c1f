#pragma once
#include "pipeline/io/input.h"
#include "pipeline/io/interrupts.h"
#include "pipeline/io/services.h"
#include "pipeline/recording/recording.h"
#include "pipeline/stage.h"

namespace pipex::pipeline {
struct ReadOptions {
  Interrupts* interrupts = nullptr;
  bool shows_progress = false;  // On a file or directory.
  bool header_only = false;
};

// The source of every chain: reads a pipe, file or directory in either format into `head`, and ends
// it. At damage it still ends the chain, so that all before the damage counts, and then throws
// formats::DecodeError. Other errors are thrown at once.
void read_recording(const Input& input, const Services& services, Recording& recording, Stage& head,
                    const ReadOptions& options = {});
}  // namespace pipex::pipeline
