#include "formats/perf/topology.h"

#include "formats/field_reader.h"
#include "formats/field_writer.h"

namespace pipex::formats {

CpuTopology CpuTopology::decode(Bytes body, Bytes cpu_count) {
  FieldReader reader(body);
  CpuTopology topology;
  topology.sockets = reader.sized_texts("CPU list");
  topology.cores = reader.sized_texts("CPU list");
  // A pipe's record may be padded.
  constexpr std::size_t kPadding = 8;
  if (reader.remaining() < kPadding || cpu_count.empty()) return topology;
  for (auto left = FieldReader(cpu_count).read<u32>("count"); left > 0; --left)
    topology.cpus.push_back(
        {.core = reader.read<i32>("core"), .socket = reader.read<i32>("socket")});
  if (reader.remaining() < kPadding) return topology;
  topology.dies = reader.sized_texts("CPU list");
  for (Cpu& cpu : topology.cpus) cpu.die = reader.read<i32>("die");
  return topology;
}

Buffer CpuTopology::encode() const {
  FieldWriter writer;
  for (const auto* lists : {&sockets, &cores}) {
    writer.put(static_cast<u32>(lists->size()));
    for (const std::string& list : *lists) writer.put_sized_text(list);
  }
  for (const Cpu& cpu : cpus) writer.put(cpu.core).put(cpu.socket);
  return writer.take();
}

}  // namespace pipex::formats
