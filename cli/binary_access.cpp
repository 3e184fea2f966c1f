#include "cli/binary_access.h"

#include "cli/values.h"

namespace pipex::cli {

void BinaryAccess::borrow_from(stages::Plan& plan) {
  plan.lend_context = [this](pipeline::Context& context) {
    context.dsos.keep_used();
    context_ = &context;
  };
}

pipeline::ProfileBinaries::Parts BinaryAccess::parts() {
  if (context_ == nullptr) {
    symbols_ = job_.plan(stages::Plan::Tracking::none).symbols;
    symbols_.lines = true;
    context_ = &own_context_.emplace(job_.services(), no_recording_.emplace(job_.budget), symbols_);
  }
  return {context_->dsos, context_->names, context_->lines, context_->finder};
}

void add_source_path_flags(Flags& flags, pipeline::SourceFiles::Paths& paths) {
  flags.add_value(0, "prefix", "DIR", "look for source files under this directory",
                  parsed_into(paths.prefix, existing_path));
  flags.add_value(0, "prefix-strip", "N",
                  "with --prefix, drop this many leading directories from source paths",
                  parsed_into(paths.prefix_strip, parse_count));
}

void check_source_paths(const pipeline::SourceFiles::Paths& paths) {
  if (paths.prefix_strip > 0 && paths.prefix.empty())
    throw std::runtime_error("--prefix-strip needs --prefix");
}

}  // namespace pipex::cli
