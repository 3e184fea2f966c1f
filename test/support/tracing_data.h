#pragma once
#include <string>

#include "formats/field_writer.h"

namespace pipex::test {
// The text of a tracepoint's format file. `fields` follow the eight bytes that all have.
inline std::string tracepoint_format(const std::string& name, int id, const std::string& fields,
                                     const std::string& print) {
  return "name: " + name + "\nID: " + std::to_string(id) +
         "\nformat:\n"
         "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
         "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n" +
         fields + "\nprint fmt: " + print + '\n';
}

// The TRACING_DATA feature, with formats of the system "demo".
inline Buffer tracing_data_of(const std::vector<std::string>& texts, bool foreign = false) {
  formats::FieldWriter out(foreign);
  out.put_bytes(formats::as_bytes("\x17\x08\x44tracing0.6")).put_zeros(1);
  out.put<u8>(foreign != formats::kHostIsBigEndian ? 1 : 0).put<u8>(8).put<u32>(4096);
  for (const char* header : {"header_page", "header_event"})
    out.put_bytes(formats::as_bytes(header)).put_zeros(1).put<u64>(0);
  out.put<u32>(0).put<u32>(1).put_bytes(formats::as_bytes("demo")).put_zeros(1);
  out.put(static_cast<u32>(texts.size()));
  for (const auto& text : texts) out.put<u64>(text.size()).put_bytes(formats::as_bytes(text));
  return out.put<u32>(0).put<u32>(0).take();
}
}  // namespace pipex::test
