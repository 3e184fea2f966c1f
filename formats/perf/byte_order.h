#pragma once
#include "formats/perf/constants.h"

// Converts what a machine of the other byte order wrote, in place. Samples, trailers and attrs
// have converters beside their decoders.
namespace pipex::formats {
void convert_record_header(MutableBytes record);

// `record` has its header converted already, and no trailer. Unknown types stay as they are.
void convert_record_body(RecordType type, MutableBytes record, u64 offset);

// Returns false for a feature whose layout is not known.
bool convert_feature(u32 number, MutableBytes body, u64 offset);
}  // namespace pipex::formats
