#include "formats/perf/tracepoints.h"

extern "C" {
#include <traceevent/event-parse.h>
}

#include "formats/field_reader.h"
#include "formats/perf/records.h"
#include "formats/text/lines.h"
#include "formats/text/numbers.h"

namespace pipex::formats {
namespace {
struct FunctionLookup {
  const Tracepoints::FindFunction& find;
  std::string name;
};

// NOLINTNEXTLINE(google-runtime-int): the library's signature.
char* look_up_function(void* context, unsigned long long* address, char** module) {
  auto& lookup = *static_cast<FunctionLookup*>(context);
  u64 start = *address;
  lookup.name = lookup.find(start);
  *address = start;
  *module = nullptr;
  return lookup.name.empty() ? nullptr : lookup.name.data();
}

// libtraceevent trusts the sample to hold every field that the format declares.
bool holds_all_fields(const tep_event& event, Bytes raw) {
  for (const auto* list : {event.format.common_fields, event.format.fields}) {
    for (const auto* field = list; field != nullptr; field = field->next) {
      if (field->offset < 0 || field->size < 0) return false;
      const u64 end = static_cast<u64>(field->offset) + static_cast<u64>(field->size);
      if (end > raw.size()) return false;
      if ((field->flags & TEP_FIELD_IS_DYNAMIC) == 0) continue;
      const u64 place = tep_read_number(event.tep, raw.data() + field->offset, field->size);
      const u64 base = (field->flags & TEP_FIELD_IS_RELATIVE) != 0 ? end : 0;
      if (base + (place & 0xffff) + (place >> 16) > raw.size()) return false;
    }
  }
  return true;
}
}  // namespace

Tracepoints::Tracepoints(Bytes tracing_data, u64 offset) {
  FieldReader start(tracing_data, offset);
  if (as_text(start.take(10, "tracing magic")) != "\x17\x08\x44tracing") {
    start.fail("the tracepoint formats do not start with the expected magic number");
  }
  start.terminated_text("tracing version");
  big_endian_ = start.read<u8>("byte order") != 0;
  long_size_ = start.read<u8>("size of long") == 4 ? 4 : 8;

  FieldReader reader(start.rest(), offset, is_foreign());
  const auto text = [&reader] {
    return as_text(reader.take(reader.read<u64>("format size"), "format"));
  };
  reader.read<u32>("page size");
  for (int header = 0; header < 2; ++header) {
    reader.terminated_text("header name");
    text();
  }
  for (auto left = reader.read<u32>("format count"); left > 0; --left) add_format("ftrace", text());
  for (auto systems = reader.read<u32>("system count"); systems > 0; --systems) {
    const auto system = reader.terminated_text("system name");
    for (auto left = reader.read<u32>("format count"); left > 0; --left) add_format(system, text());
  }
  reader.take(reader.read<u32>("kallsyms size"), "kallsyms");
  printk_formats_ = as_text(reader.take(reader.read<u32>("printk size"), "printk formats"));
}

Buffer Tracepoints::encode(std::string_view system, const std::vector<std::string>& texts,
                           std::string_view header_page, u32 page_size) {
  FieldWriter out;
  const auto put_name = [&out](std::string_view name) { out.put_bytes(as_bytes(name)).put(u8{0}); };
  const auto put_text = [&out](std::string_view text) {
    out.put(u64{text.size()}).put_bytes(as_bytes(text));
  };
  put_name("\x17\x08\x44tracing0.6");
  out.put<u8>(kHostIsBigEndian ? 1 : 0).put(u8{sizeof(void*)}).put(page_size);
  put_name("header_page");
  put_text(header_page);
  put_name("header_event");
  put_text("");
  out.put(u32{0}).put(u32{1});  // No formats of ftrace, and one system.
  put_name(system);
  out.put(static_cast<u32>(texts.size()));
  for (const std::string& text : texts) put_text(text);
  // No kallsyms, printk formats or commands.
  return out.put(u32{0}).put(u32{0}).put(u64{0}).take();
}

Buffer Tracepoints::encode_record(Bytes tracing_data) {
  FieldWriter record = begin_record(RecordType::tracing_data);
  record.put(static_cast<u32>(align_up(tracing_data.size(), 8))).put(u32{0});
  return FieldWriter().put_bytes(finish_record(record)).put_bytes(tracing_data).pad_to(8).take();
}

void Tracepoints::add_format(std::string_view system, std::string_view text) {
  if (const auto id = parse_number<u64>(value_after(text, "\nID: "))) {
    formats_[*id] = {std::string(system), std::string(value_after(text, "name: ")),
                     std::string(text)};
  }
}

std::string Tracepoints::name(u64 id) const {
  const auto found = formats_.find(id);
  return found == formats_.end() ? "" : found->second.system + ':' + found->second.name;
}

std::string_view Tracepoints::format_text(u64 id) const {
  const auto found = formats_.find(id);
  return found == formats_.end() ? std::string_view() : found->second.text;
}

void Tracepoints::open_library() {
  tep_set_loglevel(TEP_LOG_NONE);
  library_ = {tep_alloc(), tep_free};
  if (!library_) throw std::bad_alloc();
  tep_set_file_bigendian(library_.get(), big_endian_ ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
  tep_set_local_bigendian(library_.get(), kHostIsBigEndian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
  tep_set_long_size(library_.get(), long_size_);
  tep_parse_printk_formats(library_.get(), printk_formats_.c_str());
}

std::string Tracepoints::describe(u64 id, Bytes raw, const FindFunction& find_function) {
  const auto found = formats_.find(id);
  if (found == formats_.end()) return "[no format]";
  if (!library_) open_library();
  auto& format = found->second;
  if (!format.parsed) {
    format.parsed = true;
    tep_parse_event(library_.get(), format.text.data(), format.text.size(), format.system.c_str());
  }
  auto* event = tep_find_event(library_.get(), static_cast<int>(id));
  if (event == nullptr) return "[unreadable format]";
  if (raw.size() < 8 || !holds_all_fields(*event, raw)) return "[fields cut short]";

  Buffer data(raw.begin(), raw.end());
  data.resize(raw.size() + 8);  // Ends a string that the sample left open.
  tep_record record{};
  record.data = data.data();
  record.size = static_cast<int>(raw.size());
  trace_seq text;
  trace_seq_init(&text);
  const std::unique_ptr<trace_seq, decltype(&trace_seq_destroy)> owner(&text, trace_seq_destroy);
  // tep_print_event would pick the format by the sample's own type field; the attr decides here.
  if (static_cast<u64>(tep_data_type(library_.get(), &record)) != id)
    return "[fields of another event]";
  FunctionLookup lookup{find_function, ""};
  tep_set_function_resolver(library_.get(), look_up_function, &lookup);
  tep_print_event(library_.get(), &text, &record, "%s", TEP_PRINT_INFO);
  return std::string(trimmed_end({text.buffer, text.len}, "\n"));
}
}  // namespace pipex::formats
