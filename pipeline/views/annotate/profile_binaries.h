#pragma once

#include <map>

#include "pipeline/profile/profile.h"
#include "pipeline/symbols/function_names.h"

namespace pipex::pipeline {

// Leads from the modules of a profile back to their files.
class ProfileBinaries {
 public:
  struct Parts {
    DsoCache& dsos;
    FunctionNames& names;
    SourceLines& lines;
    BinaryFinder& finder;
  };

  ProfileBinaries(const Profile& profile, const Parts& parts) : profile_(profile), parts_(parts) {}

  // Null for generated code, and if the samples are of several files that no ID tells apart.
  Dso* dso_of(u32 module);
  formats::BuildId build_id_of(u32 module) const;
  // In nanoseconds since 1970, or zero.
  i64 modified_at(u32 module);
  FunctionNames& names() const { return parts_.names; }
  SourceLines& lines() const { return parts_.lines; }
  BinaryFinder& finder() const { return parts_.finder; }

 private:
  std::shared_ptr<Dso> find(u32 module);

  const Profile& profile_;
  Parts parts_;
  std::map<u32, std::shared_ptr<Dso>> known_;
};

}  // namespace pipex::pipeline
