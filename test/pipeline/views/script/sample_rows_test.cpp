#include "test/support/checks.h"
#include "test/support/example.h"
#include "test/support/tracing_data.h"

namespace pipex::test {
namespace {
// A whole sample of the tracepoint demo:wake, one that is cut short, and one of a clock.
std::string wake_samples(bool foreign = false) {
  StreamBuilder stream({.fields = field::kRaw, .foreign = foreign, .type = 2, .config = 9});
  stream.event("clock").tracepoint(
      "demo", tracepoint_format("wake", 9,
                                "\tfield:char comm[4];\toffset:8;\tsize:4;\tsigned:0;\n"
                                "\tfield:short prio;\toffset:12;\tsize:2;\tsigned:1;\n"
                                "\tfield:s8 steps[2];\toffset:14;\tsize:2;\tsigned:1;\n"
                                "\tfield:void * at;\toffset:16;\tsize:8;\tsigned:0;\n"
                                "\tfield:__data_loc char[] path;\toffset:24;\tsize:4;\tsigned:0;\n"
                                "\tfield:__rel_loc u16[] ids;\toffset:28;\tsize:4;\tsigned:0;\n",
                                "\"\""));
  auto raw = stream.fields().put(u16{9}).put_zeros(6).put_bytes(formats::as_bytes("full"));
  raw.put(static_cast<u16>(-20)).put(u8{0xff}).put(u8{2}).put(~u64{0});
  raw.put(u32{4 << 16 | 32}).put(u32{4 << 16 | 4});
  raw.put_bytes(formats::as_bytes("=a,")).put_zeros(1).put(u16{300}).put(u16{4});
  const std::string whole = string_of(raw.bytes());
  return stream.sample({.raw = whole})
      .sample({.raw = whole.substr(0, 28)})
      .sample({.id = 2, .raw = whole})
      .pipe();
}
}  // namespace

BOOST_FIXTURE_TEST_SUITE(sample_rows_test, Example)

BOOST_AUTO_TEST_CASE(a_row_has_the_task_the_weight_and_the_stack) {
  auto sample = in("main;parse;alloc", 20);
  sample.time = 2'000'000'001;
  const std::string stream = started().sample(sample).pipe();
  BOOST_TEST(printed("pipex script --format jsonl", stream) ==
             R"({"comm":"app","pid":7,"tid":7,"cpu":null,"time_ns":2000000001,)"
             R"("event":"cpu-clock:HG","period":20,"sym":"alloc","dso":"/libc.so",)"
             R"("stack":["alloc","parse","main"]})"
             "\n");
  BOOST_TEST(printed("pipex script --format csv", stream) ==
             "comm,pid,tid,cpu,time_ns,event,period,sym,dso,stack\n"
             "app,7,7,,2000000001,cpu-clock:HG,20,alloc,/libc.so,\"alloc;parse;main\"\n");
  BOOST_TEST(run("pipex script --format text", stream) == run("pipex script", stream));
}

BOOST_AUTO_TEST_CASE(fields_choose_and_order_the_columns_and_labels_come_last) {
  const std::string stream = started().sample(in("main;parse", 5)).pipe();
  BOOST_TEST(run("pipex script -F period,sym,period --label host=a=b --label v= --format jsonl",
                 stream) == R"({"period":5,"sym":"parse","host":"a=b","v":""})"
                            "\n");
  BOOST_TEST(run("pipex script --format csv -G -F -comm,-time,+symoff | head -n 1", stream) ==
             "pid,tid,cpu,event,period,sym,dso,symoff\n");
  BOOST_TEST(run("pipex script --format jsonl -G -F stack", stream) == "{\"stack\":[\"parse\"]}\n");
  BOOST_TEST(run("pipex script --format csv -F ip,symoff,srcline", stream) ==
             "ip,symoff,srcline\n0x7f0000001104,4,parse.c:20\n");
  BOOST_TEST(run("pipex script --format csv -F sym -S main", stream) == "sym\n");
}

BOOST_AUTO_TEST_CASE(what_is_recorded_on_request_has_columns_too) {
  const std::string stream = StreamBuilder({.fields = field::kCpu | field::kAddr | field::kWeight})
                                 .sample({.address = 0x10, .cpu = 3, .weight = 70})
                                 .pipe();
  BOOST_TEST(run("pipex script --format jsonl -F cpu,addr,weight,symoff,srcline,stack", stream) ==
             R"({"cpu":3,"addr":"0x10","weight":70,"symoff":null,"srcline":null,)"
             R"("stack":["[unknown]"]})"
             "\n");
  BOOST_TEST(run("pipex script --format csv -F srcline", stream) == "srcline\n\"\"\n");
  BOOST_TEST(run("pipex script --format csv -F tod,time --reltime",
                 with_wall_clock().sample({.time = 2'000'000'005}).pipe()) ==
             "tod_ns,time_ns\n1700000001000000005,0\n");
}

BOOST_AUTO_TEST_CASE(a_stack_has_inlined_functions_and_can_be_cut) {
  const auto row = [this](const std::string& flags) {
    return run("pipex script --format csv -F sym,stack " + flags + " | tail -n 1",
               inlined_profile());
  };
  BOOST_TEST(row("") == "host,\"inner;outer;host;main\"\n");
  BOOST_TEST(row("--no-inline") == "host,\"host;main\"\n");
  BOOST_TEST(row("--max-stack 1") == "host,\"inner;outer;host\"\n");
  BOOST_TEST(row("--max-stack 0") == "host,\"\"\n");
}

BOOST_AUTO_TEST_CASE(names_stay_text_whatever_their_bytes) {
  write("symbols", "ffffffff81000000 T _text\nffffffff81001000 T =a;\"b\\\n");
  const std::string stream = StreamBuilder()
                                 .kernel(kKernelText, 0x2000)
                                 .comm(7, "@\"\n\xff")
                                 .sample({.ip = kKernelText + 0x1004, .mode = CpuMode::kernel})
                                 .pipe();
  const std::string line = "pipex script --kallsyms symbols -F comm,sym,stack --label '+k=-1' ";
  BOOST_TEST(run(line + "--format jsonl", stream) ==
             R"({"comm":"@\"\\x0a\\xff","sym":"=a;\"b\\","stack":["=a;\"b\\"],"+k":"-1"})"
             "\n");
  BOOST_TEST(run(line + "--format csv", stream) == R"(comm,sym,stack,"'+k"
"'@""\x0a\xff","'=a;""b\","'=a:""b\","'-1"
)");
}

BOOST_AUTO_TEST_CASE(a_tracepoints_fields_keep_their_types_in_either_byte_order) {
  for (const bool foreign : {false, true}) {
    BOOST_TEST(run("pipex script --format jsonl -F pid,trace", wake_samples(foreign)) ==
               R"({"pid":7,"trace_comm":"full","prio":-20,"steps":[-1,2],)"
               R"("at":18446744073709551615,"path":"=a,","ids":[300,4]})"
               "\n"
               R"({"pid":7,"trace_comm":"full","prio":-20,"steps":[-1,2],)"
               R"("at":18446744073709551615,"path":null,"ids":null})"
               "\n{\"pid\":7}\n");
  }
  BOOST_TEST(run("pipex script --format csv -F prio,path,ids", wake_samples()) ==
             "prio,path,ids\n-20,\"'=a,\",\"300;4\"\n-20,,\n,,\n");
  BOOST_TEST(run("pipex script --format csv -F -dso", seeks({-5}).pipe())
                 .ends_with(",disk:seek,1,main,\"main\",-5\n"));
}

BOOST_AUTO_TEST_CASE(columns_that_cannot_be_had_are_refused) {
  const auto refused = [this](const std::string& flags) {
    return refusal("pipex script --format csv " + flags, wake_samples());
  };
  BOOST_TEST(refused("-F iregs").starts_with("--fields: there is no column 'iregs'; there are"));
  BOOST_TEST(refused("-F ''") == "--fields leaves no column");
  BOOST_TEST(refused("-F pid,+tid") ==
             "--fields: a list of fields cannot be mixed with +field or -field");
  BOOST_TEST(refused("-F sw:pid") ==
             "--fields: with --format, all kinds of event have the same columns");
  BOOST_TEST(contains(refused("-F cpu"), "do not have CPU attribute set"));
  BOOST_TEST(contains(refused("-F +tod"), "record with -k"));
  BOOST_TEST(refused("--label pid=1") == "--label: 'pid' is the name of a column");
  BOOST_TEST(refused("--label prio=1") == "--label: 'prio' is the name of a column");
}

BOOST_AUTO_TEST_CASE(flags_of_the_other_formats_are_refused) {
  for (const std::string flag : {"--header", "--header-only", "--show-info", "--dump-raw-trace",
                                 "--per-event-dump", "--show-mmap-events"}) {
    BOOST_TEST(refusal("pipex script --format jsonl " + flag) ==
               flag + " applies only to --format text");
  }
  BOOST_TEST(refusal("pipex script --label a=b") == "--label is for the formats jsonl and csv");
  BOOST_TEST(refusal("pipex script --format xml") ==
             "--format: 'xml' is not one of text, jsonl and csv");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
