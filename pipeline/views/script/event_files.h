#pragma once
#include <map>

#include "pipeline/io/output.h"
#include "pipeline/recording/recording.h"

namespace pipex::pipeline {
// A file for each event, named PREFIX.EVENT.dump. One output serves them all and none is held open,
// so a thousand tracepoints need no more memory, threads or descriptors than one.
class EventFiles {
 public:
  EventFiles(std::string prefix, const Recording& recording, MemoryBudget& budget);

  Output& output() { return output_; }
  // What the output is given from now on is a sample of this event.
  void begin_sample(u16 attr);
  // These throw std::system_error.
  void flush();
  // Gives the events with no samples their files too, and returns a line about each file.
  std::string finish();

 private:
  struct File {
    std::string path, pending = {};
    u64 size = 0, samples = 0;
    bool exists = false;
  };
  File& file_of(u16 attr);
  void write_pending();

  std::string prefix_;
  const Recording& recording_;
  std::map<std::string, File> files_;  // By path, which events of one name share.
  std::vector<File*> by_event_;
  File* current_ = nullptr;
  std::size_t pending_bytes_ = 0;
  Charge charge_;
  Output output_;  // Last, since its thread uses the others.
};
}  // namespace pipex::pipeline
