#include "test/support/judging.h"

#include <fmt/core.h>

namespace pipex::test {

std::string Judging::diff_of(const Runs& base, const Runs& changed) const {
  run("rm -f base? new?");
  for (const auto& [side, runs] : {std::pair("base", &base), {"new", &changed}}) {
    for (std::size_t at = 0; at < runs->size(); ++at)
      write(fmt::format("{}{}", side, at), (*runs)[at]);
  }
  return "pipex diff --base base? --new new? ";
}

std::string Judging::judged(const Runs& base, const Runs& changed, const std::string& flags) const {
  diff_of(base, changed);
  return field(R"([.verdict, "+" + .causes[].name, "-" + .improvements[].name] | join(" "))",
               flags);
}

std::string Judging::field(const std::string& filter, const std::string& flags) const {
  return squeezed(
      shell(fmt::format("pipex diff --base base? --new new? --format json {} | jq -rc '{}'", flags,
                        filter))
          .out);
}

std::string Judging::phases(int parse, int draw, int sort, int save) {
  return fmt::format("app;main;parse {}\napp;main;draw {}\napp;main;sort {}\napp;main;save {}\n",
                     parse, draw, sort, save);
}

std::string Judging::recorded(int parse, int draw, u64 lost) const {
  StreamBuilder stream = started();
  for (int i = 0; i < parse + draw; ++i) stream.sample(in(i < parse ? "main;parse" : "main;draw"));
  if (lost > 0) stream.side(RecordType::lost, 0, stream.fields().put(u64{1}).put(lost));
  return stream.pipe();
}

}  // namespace pipex::test
