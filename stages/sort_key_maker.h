#pragma once

#include "formats/perf/trace_fields.h"
#include "formats/text/pattern.h"
#include "pipeline/samples/sample_stage.h"
#include "pipeline/symbols/trace_text.h"

namespace pipex::stages {

// A report's per-sample work: computes the text of the sort keys that do not come from the sample's
// stack or thread, and drops or reweights the sample as the options say.
class SortKeyMaker final : public pipeline::SampleStage {
 public:
  struct Parts {
    const pipeline::Recording& recording;
    pipeline::TraceText& trace_text;
  };
  struct Key {
    std::string name;
    bool is_trace_field = false;
    bool is_raw = false;  // A field's number, and not what its tracepoint prints for it.
  };
  struct Options {
    std::vector<Key> keys = {};
    u64 time_quantum = 100'000'000;
    bool shows_nanoseconds = false;
    formats::Pattern parent = {};
    bool takes_outermost_parent = false;
    bool needs_parent = false;  // Other samples count only towards the total.
    bool needs_name = false;    // Other samples do not count at all.
    bool uses_sample_weight = false;

    bool looks_at_stacks() const { return needs_parent || contains(keys, "parent", &Key::name); }
    bool sums_by_time() const { return contains(keys, "time", &Key::name); }
    bool any() const { return !keys.empty() || needs_parent || needs_name || uses_sample_weight; }
  };

  SortKeyMaker(const Parts& parts, Options options);
  Contract contract() const override { return {"sort key maker", Runs::in_order}; }

  void process(pipeline::SampleBatch& batch) override;

 private:
  using TextOf = std::function<std::string(const pipeline::Sample&, const formats::SampleTail&)>;

  TextOf text_of(const Key& key);
  std::string time_text(u64 time) const;
  const std::vector<formats::TraceField>& fields_of(const pipeline::Sample& sample);
  std::string raw_trace_text(const pipeline::Sample& sample, Bytes raw);
  std::string field_text(const Key& key, const pipeline::Sample& sample, Bytes raw);
  bool is_parent(const pipeline::Name& name);
  std::string_view parent_of(const pipeline::Sample& sample);

  Parts parts_;
  Options options_;
  std::vector<TextOf> texts_of_;
  std::map<u16, std::vector<formats::TraceField>> fields_;  // By event.
  std::vector<std::optional<bool>> is_parent_;  // By the number of a name in the locations.
  u64 generation_ = 0;
  const pipeline::SampleBatch* batch_ = nullptr;
};

}  // namespace pipex::stages
