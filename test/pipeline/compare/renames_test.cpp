#include <fmt/core.h>

#include "test/support/judging.h"

namespace pipex::test {
namespace {

Judging::Runs reading_and_emitting(const std::string& read, int reading, const std::string& emit,
                                   int emitting) {
  return Judging::Runs(3, Judging::phases(4000) + fmt::format("app;main;{} {}\napp;main;{} {}\n",
                                                              read, reading, emit, emitting));
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(renames_test, Judging)

BOOST_AUTO_TEST_CASE(functions_whose_namespace_changed_are_compared_one_by_one) {
  const Runs base = reading_and_emitting("v1::read", 3000, "v1::emit", 1000);
  BOOST_TEST(judged(base, reading_and_emitting("v2::read", 3000, "v2::emit", 1000)) == "passed");
  BOOST_TEST(judged(base, reading_and_emitting("v2::read", 1500, "v2::emit", 2500)) ==
             "failed +v2::emit -v2::read");
}

BOOST_AUTO_TEST_CASE(a_name_matches_itself_with_parameters) {
  const Runs base = reading_and_emitting("read", 3000, "Out::emit", 1000);
  BOOST_TEST(judged(base, reading_and_emitting("read(void (*)())", 1500, "Out::emit() const",
                                               2500)) == "failed +Out::emit -read");
}

BOOST_AUTO_TEST_CASE(names_stay_apart_without_two_clear_pairs_from_one_scope) {
  const std::string rows = R"([.functions[].name | select(endswith("run"))] | sort | join(" "))";
  const auto rows_of = [&](const std::string& old_second, const std::string& new_second,
                           int weight) {
    judged(reading_and_emitting("A::run", 3000, old_second, weight),
           reading_and_emitting("C::run", 3000, new_second, weight));
    return field(rows);
  };
  BOOST_TEST(rows_of("A::stop", "C::stop", 1000) == "C::run");
  BOOST_TEST(rows_of("A::stop", "C::stop", 50) == "A::run C::run");
  BOOST_TEST(rows_of("A::stop", "D::stop", 1000) == "A::run C::run");
  BOOST_TEST(rows_of("B::run", "other", 1000) == "A::run B::run C::run");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
