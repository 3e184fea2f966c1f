#include <fmt/core.h>

#include <algorithm>
#include <protozero/pbf_reader.hpp>

#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(pprof_test, Example)

namespace {
// The fields of one message by their numbers, which are those of pprof's profile.proto.
class ProtoMessage {
 public:
  explicit ProtoMessage(const std::string& bytes) {
    for (protozero::pbf_reader reader(bytes); reader.next();) {
      const u32 number = reader.tag();
      if (reader.wire_type() == protozero::pbf_wire_type::varint) {
        numbers_[number].push_back(reader.get_uint64());
      } else {
        BOOST_REQUIRE(reader.wire_type() == protozero::pbf_wire_type::length_delimited);
        parts_[number].push_back(reader.get_string());
      }
    }
  }

  u64 number(u32 tag) const { return numbers_.contains(tag) ? numbers_.at(tag).back() : 0; }
  std::vector<std::string> texts(u32 tag) const {
    return parts_.contains(tag) ? parts_.at(tag) : std::vector<std::string>();
  }
  std::vector<ProtoMessage> messages(u32 tag) const {
    const auto parts = texts(tag);
    return {parts.begin(), parts.end()};
  }
  std::vector<u64> packed(u32 tag) const {
    std::vector<u64> values = numbers_.contains(tag) ? numbers_.at(tag) : std::vector<u64>();
    for (const std::string& part : texts(tag)) {
      for (const char *at = part.data(), *end = at + part.size(); at != end;)
        values.push_back(protozero::decode_varint(&at, end));
    }
    return values;
  }

 private:
  std::map<u32, std::vector<u64>> numbers_;
  std::map<u32, std::vector<std::string>> parts_;
};

// An export as text, with every reference followed. One that leads nowhere throws.
class DecodedPprof {
 public:
  DecodedPprof(const Example& example, const std::string& stream, const std::string& flags = "")
      : top(example.run("pipex export --format pprof " + flags + " | gunzip", stream)),
        strings_(top.texts(6)),
        mappings_(by_id(3)),
        locations_(by_id(4)),
        functions_(by_id(5)) {
    BOOST_REQUIRE(strings_.at(0).empty());
  }

  // "TYPE/UNIT " for each ValueType in a field.
  std::string types(u32 tag) const {
    std::string text;
    for (const auto& type : top.messages(tag))
      text += fmt::format("{}/{} ", string(type, 1), string(type, 2));
    return squeezed(text);
  }

  // Values, labels and then each location, sorted since their order means nothing.
  std::string samples() const {
    std::vector<std::string> all;
    for (const auto& sample : top.messages(2)) {
      std::string& text = all.emplace_back();
      for (const u64 value : sample.packed(2)) text += fmt::format("{} ", value);
      for (const auto& label : sample.messages(3)) {
        text +=
            fmt::format("{}={} ", string(label, 1),
                        label.number(2) != 0 ? string(label, 2) : std::to_string(label.number(3)));
      }
      text.back() = '\n';
      for (const u64 id : sample.packed(1)) text += location(locations_.at(id));
    }
    std::ranges::sort(all);
    std::string text = "\n";
    for (const auto& sample : all) text += sample;
    return text;
  }

  std::string mappings() const {
    std::string text;
    for (const auto& mapping : top.messages(3)) {
      text += string(mapping, 5) + ' ' + string(mapping, 6);
      for (u32 tag = 7; const char* part : {" functions", " files", " lines", " inlines"})
        text += mapping.number(tag++) != 0 ? part : "";
      text += '\n';
    }
    return text;
  }

  // "START-END@OFFSET " for each mapping.
  std::string ranges() const {
    std::string text;
    for (const auto& mapping : top.messages(3))
      text += fmt::format("{:#x}-{:#x}@{:#x} ", mapping.number(2), mapping.number(3),
                          mapping.number(4));
    return squeezed(text);
  }

  // "NAME:LINE " for each function.
  std::string start_lines() const {
    std::string text;
    for (const auto& function : top.messages(5))
      text += fmt::format("{}:{} ", string(function, 2), function.number(5));
    return squeezed(text);
  }

  // "NAME=SYMBOL@FILE " for each function.
  std::string origins() const {
    std::string text;
    for (const auto& function : top.messages(5))
      text += fmt::format("{}={}@{} ", string(function, 2), string(function, 3),
                          last_part(string(function, 4)));
    return squeezed(text);
  }

  std::string comments() const {
    std::string text;
    for (const u64 index : top.packed(13)) text += strings_.at(index) + '\n';
    return squeezed(text);
  }

  const ProtoMessage top;

 private:
  static std::string last_part(const std::string& path) { return path.substr(path.rfind('/') + 1); }

  std::string string(const ProtoMessage& message, u32 tag) const {
    return strings_.at(message.number(tag));
  }

  std::map<u64, ProtoMessage> by_id(u32 tag) const {
    std::map<u64, ProtoMessage> table;
    for (const auto& message : top.messages(tag)) {
      BOOST_REQUIRE(message.number(1) != 0);
      BOOST_REQUIRE(table.emplace(message.number(1), message).second);
    }
    return table;
  }

  std::string location(const ProtoMessage& place) const {
    const u64 address = place.number(3);
    std::string text = fmt::format("  {:#x}", address);
    if (place.number(2) != 0) {
      const ProtoMessage& mapping = mappings_.at(place.number(2));
      BOOST_REQUIRE((mapping.number(2) <= address && address < mapping.number(3)));
      text += ' ' + last_part(string(mapping, 5));
    }
    for (const auto& line : place.messages(4)) {
      const ProtoMessage& function = functions_.at(line.number(1));
      text += fmt::format(" | {} {}:{}", string(function, 2), last_part(string(function, 4)),
                          line.number(2));
    }
    return text + '\n';
  }

  std::vector<std::string> strings_;
  std::map<u64, ProtoMessage> mappings_, locations_, functions_;
};

// One sample, four bytes into the eight of `_start`.
std::string sample_in_linked(const Example& example, const std::string& flags, u64 base) {
  const Binary binary = example.compile(
      "linked", ".globl _start\n.type _start,%function\n_start: .fill 8,1,0x90\n.size _start,8\n",
      "gcc -x assembler -nostdlib -Wl,--build-id " + flags);
  return StreamBuilder()
      .comm(7, "linked")
      .map(binary.code(7, base))
      .sample({.ip = binary.at("_start", base)})
      .pipe();
}
constexpr const char* kAtFixedAddress = "-static -no-pie -Wl,-Ttext=0x401020";
}  // namespace

BOOST_AUTO_TEST_CASE(a_sample_has_a_count_a_period_and_its_locations_from_the_leaf) {
  const DecodedPprof decoded(*this, profile());
  // A caller's address is inside its call, one byte before the return address.
  BOOST_TEST(decoded.samples() == R"(
1 40 comm=app pid=7 tid=7
  0x1004 libc.so | alloc alloc.c:10
  0x1203 app | draw app.c:30
  0x1003 app | main app.c:10
2 50 comm=app pid=7 tid=7
  0x1104 app | parse parse.c:20
  0x1003 app | main app.c:10
3 30 comm=app pid=7 tid=7
  0x1204 app | draw app.c:30
  0x1003 app | main app.c:10
4 80 comm=app pid=7 tid=7
  0x1004 libc.so | alloc alloc.c:10
  0x1103 app | parse parse.c:20
  0x1003 app | main app.c:10
)");
  BOOST_TEST(decoded.top.messages(4).size() == 6);
  BOOST_TEST(decoded.top.messages(5).size() == 4);
}

BOOST_AUTO_TEST_CASE(a_clock_is_cpu_time_and_another_event_is_a_count) {
  StreamBuilder stream;
  stream.event("misses", 3, 0).sample({.period = 100}).sample({.period = 300});
  stream.sample({.period = 7, .id = 2});
  const DecodedPprof clock(*this, stream.pipe());
  BOOST_TEST(clock.types(1) == "samples/count cpu/nanoseconds");
  BOOST_TEST(clock.types(11) == "cpu/nanoseconds");
  BOOST_TEST(clock.top.number(12) == 200);
  const DecodedPprof misses(*this, stream.pipe(), "--event misses");
  BOOST_TEST(misses.types(1) == "samples/count misses/count");
  BOOST_TEST(misses.types(11) == "misses/count");
  BOOST_TEST(misses.top.number(12) == 7);
  BOOST_TEST(misses.samples() == "\n1 7 comm=:7 pid=7 tid=7\n  0x0\n");
}

BOOST_AUTO_TEST_CASE(labels_keep_threads_and_commands_apart) {
  StreamBuilder stream = started();
  stream.fork(7, 7, 8).fork(20, 7).comm(20, "child").sample({.ip = at("main")});
  stream.sample({.tid = 8, .ip = at("main"), .period = 2})
      .sample({.pid = 20, .ip = at("main", 20), .period = 3});
  BOOST_TEST(DecodedPprof(*this, stream.pipe()).samples() == R"(
1 1 comm=app pid=7 tid=7
  0x1004 app | main app.c:10
1 2 comm=app pid=7 tid=8
  0x1004 app | main app.c:10
1 3 comm=child pid=20 tid=20
  0x1014 app | main app.c:11
)");
}

BOOST_AUTO_TEST_CASE(mappings_have_build_ids_and_the_program_comes_first) {
  run("strip -g libc.so");
  const DecodedPprof decoded(*this, started().sample(in("alloc", 9)).sample(in("main")).pipe());
  BOOST_TEST(decoded.mappings() ==
             app.path +
                 " aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa functions files lines inlines\n" +
                 libc.path + " cccccccccccccccccccccccccccccccccccccccc functions\n");
  BOOST_TEST(contains(decoded.samples(), "\n  0x1004 libc.so | alloc :0\n"));
}

BOOST_AUTO_TEST_CASE(inlined_functions_are_lines_of_one_location) {
  const std::string samples = DecodedPprof(*this, inlined_profile()).samples();
  // The compiler chooses the first address.
  BOOST_TEST(occurrences(samples, "0x") == 2);
  BOOST_TEST(samples.substr(samples.find(" inlined.so")) ==
             " inlined.so | inner source:2 | outer source:3 | host source:4\n"
             "  0x1003 app | main app.c:10\n");
}

BOOST_AUTO_TEST_CASE(a_frame_with_no_name_keeps_its_address) {
  const std::string stream =
      started().sample({.ip = kBase + 0x1f00}).sample({.ip = 0x1234, .period = 2}).pipe();
  BOOST_TEST(DecodedPprof(*this, stream).samples() == R"(
1 1 comm=app pid=7 tid=7
  0x1f00 app
1 2 comm=app pid=7 tid=7
  0x1234
)");
}

BOOST_AUTO_TEST_CASE(addresses_are_the_linkers_and_the_mapping_leads_back_to_the_file) {
  const DecodedPprof fixed(*this, sample_in_linked(*this, kAtFixedAddress, 0));
  BOOST_TEST(fixed.samples() == "\n1 1 comm=linked pid=7 tid=7\n  0x401024 linked | _start :0\n");
  BOOST_TEST(fixed.ranges() == "0x401000-0x401028@0x1000");
  const DecodedPprof moved(
      *this, sample_in_linked(*this, "-shared -fuse-ld=lld -Wl,-Ttext=0x5020", kBase));
  BOOST_TEST(moved.samples() == "\n1 1 comm=linked pid=7 tid=7\n  0x5024 linked | _start :0\n");
  BOOST_TEST(moved.ranges() == "0x5000-0x5028@0x1000");
}

BOOST_AUTO_TEST_CASE(a_missing_binary_keeps_the_map_by_which_pprof_can_place_it) {
  const std::string stream = sample_in_linked(*this, kAtFixedAddress, 0);
  run("rm linked");
  const DecodedPprof decoded(*this, stream);
  BOOST_TEST(decoded.samples() == "\n1 1 comm=linked pid=7 tid=7\n  0x401024 linked\n");
  BOOST_TEST(decoded.ranges() == "0x401000-0x402000@0x1000");
}

BOOST_AUTO_TEST_CASE(addresses_survive_being_read_and_still_lead_annotate_to_the_instruction) {
  const std::string stream = sample_in_linked(*this, kAtFixedAddress, 0);
  const std::string exported = run("pipex export --format pprof | tee a.pb.gz", stream);
  const DecodedPprof again(*this, exported);
  BOOST_TEST(again.samples() == "\n1 1 comm=linked pid=7 tid=7\n  0x401024 linked | _start :0\n");
  BOOST_TEST(again.ranges() == "0x401000-0x401028@0x1000");
  BOOST_TEST(squeezed(run("pipex annotate -i a.pb.gz | grep '100.00.*nop'")) ==
             "100.00 : 401024: nop");
}

BOOST_AUTO_TEST_CASE(functions_have_start_lines_also_when_inlined_reshaped_or_read_again) {
  const std::string stream = inlined_profile();
  const std::string all = "inner:2 outer:3 host:4 main:0";
  BOOST_TEST(DecodedPprof(*this, stream).start_lines() == all);
  BOOST_TEST(DecodedPprof(*this, stream, "--no-inline").start_lines() == "host:4 main:0");
  BOOST_TEST(DecodedPprof(*this, stream, "--hide host").start_lines() == "inner:2 outer:3 main:0");
  run("pipex export -o a.pb.gz", stream);
  BOOST_TEST(DecodedPprof(*this, "", "a.pb.gz").start_lines() == all);
  BOOST_TEST(DecodedPprof(*this, "", "a.pb.gz a.pb.gz").start_lines() == all);
}

BOOST_AUTO_TEST_CASE(a_method_starts_where_it_is_defined) {
  const Binary binary = compile("methods.so", R"(struct S {
  void apart();
  void within() {}
};
void S::apart() {
  within();
})",
                                "g++ -x c++ -g -shared -fPIC -nostdlib");
  const std::string stream = started()
                                 .map(binary.code(7, 0x10000))
                                 .sample({.ip = binary.at("_ZN1S6withinEv", 0x10000),
                                          .callers = {binary.at("_ZN1S5apartEv", 0x10000)}})
                                 .pipe();
  BOOST_TEST(DecodedPprof(*this, stream).start_lines() == "S::within:3 S::apart:5");
}

BOOST_AUTO_TEST_CASE(a_function_has_its_symbol_and_its_file_also_without_debug_data) {
  write("other.cc", "static int helper() { return 1; } int (*used)() = helper;");
  const Binary a =
      compile("a.so", "int put(int n) { return n; }", "g++ -x c++ -shared -fPIC other.cc");
  const std::string stream = started()
                                 .map(a.code(7, 1UL << 40))
                                 .sample({.ip = a.at("_Z3puti", 1UL << 40)})
                                 .sample({.ip = a.at("_ZL6helperv", 1UL << 40)})
                                 .pipe();
  BOOST_TEST(DecodedPprof(*this, stream).origins() == "put=_Z3puti@ helper=_ZL6helperv@other.cc");
}

BOOST_AUTO_TEST_CASE(lines_of_another_file_have_no_start_line) {
  const Binary a = compile("a.so",
                           "\nvoid work(void) {\n#line 7 \"table.h\"\n__asm__ volatile(\"nop; nop; "
                           "nop; nop; nop; nop\");\n}",
                           "gcc -x c -g -shared -fPIC");
  const u64 start = a.at("work", 1UL << 40) - 4;
  const DecodedPprof profile(
      *this,
      started().map(a.code(7, 1UL << 40)).sample({.ip = start}).sample({.ip = start + 8}).pipe());
  BOOST_TEST(profile.origins() == "work=work@source work=work@table.h");
  BOOST_TEST(profile.start_lines() == "work:2 work:0");
}

BOOST_AUTO_TEST_CASE(comments_say_what_is_known_against_the_profile_and_survive_being_read) {
  StreamBuilder stream = started();
  stream.sample(in("main;parse")).sample(in("draw")).sample(in("main;draw"));
  stream.side(RecordType::lost, 0, stream.fields().put(u64{1}).put(u64{5}));
  stream.side(RecordType::throttle, 0, stream.fields().put(u64{1}).put(u64{1}).put(u64{1}));
  BOOST_TEST(shell("pipex export -o cut.pb.gz --symbols parse", stream.pipe() + "cut").status == 3);
  BOOST_TEST(DecodedPprof(*this, read("cut.pb.gz")).comments() ==
             "perf event: cpu-clock:HG; lost samples: 5; cut stacks: 1; kept samples: 3; the "
             "recording was damaged; the kernel throttled sampling");
}

BOOST_AUTO_TEST_CASE(the_users_labels_are_on_every_sample) {
  const std::string stream = started().sample(in("main")).sample(in("draw", 2)).pipe();
  BOOST_TEST(DecodedPprof(*this, stream, "--label host=web-1 --label flags=a=b").samples() == R"(
1 1 host=web-1 flags=a=b comm=app pid=7 tid=7
  0x1004 app | main app.c:10
1 2 host=web-1 flags=a=b comm=app pid=7 tid=7
  0x1204 app | draw app.c:30
)");
}

BOOST_AUTO_TEST_CASE(a_label_is_refused_where_it_would_be_lost_or_misread) {
  for (const char* line : {"pipex export --label a=b -o a.svg", "pipex record --label a=b true"})
    BOOST_TEST(refusal(line) == "--label applies only to --format pprof and to ClickHouse");
  BOOST_TEST(refusal("pipex export --label pid=1 -o a.pb.gz") ==
             "--label: pipex sets 'pid' itself; choose another key");
}

BOOST_AUTO_TEST_CASE(the_duration_spans_the_samples_and_the_time_needs_a_wall_clock) {
  const auto sampled = [](StreamBuilder stream) {
    return stream.sample({.time = 3'000'000'000}).sample({.time = 4'500'000'000}).pipe();
  };
  const DecodedPprof without(*this, sampled(started()));
  BOOST_TEST(without.top.number(9) == 0);
  BOOST_TEST(without.top.number(10) == 1'500'000'000);
  BOOST_TEST(DecodedPprof(*this, sampled(with_wall_clock())).top.number(9) ==
             1'700'000'002'000'000'000);
}

BOOST_AUTO_TEST_CASE(a_window_lasts_its_whole_length_however_few_samples_it_has) {
  StreamBuilder stream = with_wall_clock();
  stream.sample({.time = 3'000'000'000})
      .sample({.time = 4'500'000'000})
      .sample({.time = 5'500'000'000});
  const DecodedPprof second(*this, stream.pipe(), "--every 1s -o %n.pb.gz; cat 000001.pb.gz");
  BOOST_TEST(second.top.number(9) == 1'700'000'003'000'000'000);
  BOOST_TEST(second.top.number(10) == 1'000'000'000);
}

BOOST_AUTO_TEST_CASE(a_profile_larger_than_a_buffer_is_whole) {
  StreamBuilder stream;
  for (u64 ip = 1; ip <= 3000; ++ip) stream.sample({.ip = ip, .period = ip});
  const DecodedPprof decoded(*this, stream.pipe());
  u64 periods = 0;
  for (const auto& sample : decoded.top.messages(2)) periods += sample.packed(2).at(1);
  BOOST_TEST(periods == 4'501'500);
  BOOST_TEST(decoded.top.messages(4).size() == 3000);
}

BOOST_AUTO_TEST_CASE(no_samples_give_a_valid_profile) {
  const DecodedPprof decoded(*this, started().pipe());
  BOOST_TEST(decoded.types(1) == "samples/count events/count");
  BOOST_TEST(decoded.samples() == "\n");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
