#pragma once
#include <string>
#include <vector>

#include "formats/perf/records.h"

// The bodies of header features. Decoders throw DecodeError; `offset` is the body's place.
namespace pipex::formats {
struct EventDescription {
  Attr attr;
  std::string name;
  std::vector<u64> ids;
};

struct GroupDescription {
  std::string name;
  u32 leader = 0;
  u32 size = 0;  // The leader and the events that follow it.
};

std::string_view feature_name(u32 number);

std::string decode_text_feature(Bytes body, u64 offset = 0);
std::vector<std::string> decode_text_list(Bytes body, u64 offset = 0);
std::vector<EventDescription> decode_event_descriptions(Bytes body, u64 offset, bool foreign);
// The attrs must be of one size.
Buffer encode_event_descriptions(const std::vector<EventDescription>& events);
std::vector<GroupDescription> decode_groups(Bytes body, u64 offset = 0);
// The entries of the build-id table, as BUILD_ID records.
std::vector<Buffer> decode_build_id_table(MutableBytes body, u64 offset, bool foreign);
Buffer encode_compression_feature(int level, u32 largest_block);
}  // namespace pipex::formats
