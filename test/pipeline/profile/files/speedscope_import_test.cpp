#include "test/support/example.h"

namespace pipex::test {
BOOST_FIXTURE_TEST_SUITE(speedscope_import_test, Example)

namespace {
std::string speedscope_file(const std::string& profiles) {
  return R"({"profiles":[)" + profiles +
         R"(],"shared":{"frames":[{"name":"main"},{"name":"parse"}]}})";
}
constexpr const char* kEvented = R"({"type":"evented","name":"b","unit":"microseconds","events":[
{"type":"O","frame":0,"at":1},{"at":3,"frame":1,"type":"O"},{"type":"C","frame":1,"at":8},{"type":"C","frame":0,"at":9}]})";
}  // namespace

BOOST_AUTO_TEST_CASE(sampled_and_evented_profiles_add_up_in_nanoseconds) {
  const std::string sampled =
      R"({"samples":[[0,1],[0]],"weights":[0.5,2],"name":"a","unit":"milliseconds"},)";
  BOOST_TEST(squeezed(run("pipex export --format folded", speedscope_file(sampled + kEvented))) ==
             "a;main 2000000; a;main;parse 500000; b;main 3000; b;main;parse 5000");
}

BOOST_AUTO_TEST_CASE(weights_without_a_unit_keep_their_fractions) {
  BOOST_TEST(
      run("pipex export --format folded",
          speedscope_file(R"({"samples":[[1]],"weights":[0.25],"name":"a","unit":"none"})")) ==
      "a;parse 0.25\n");
}

BOOST_AUTO_TEST_CASE(damage_leaves_the_profiles_before_it) {
  for (const auto& [broken, problem] :
       {std::pair(R"("samples":[[2]],"weights":[1])", "refers to nothing"),
        {R"("samples":[[1]],"weights":[])", "a sample has no weight"},
        {R"("samples":[[1]],"weights":[-1])", "a weight is negative"},
        {R"("events":[{"type":"C","frame":0,"at":1}])", "not the innermost"}}) {
    const Outcome outcome =
        shell("pipex export --format folded",
              speedscope_file(std::string(kEvented) + R"(,{"unit":"seconds",)" + broken + "}"));
    BOOST_TEST((outcome.status == 3 && contains(outcome.err, problem)), outcome.err);
    BOOST_TEST(outcome.out == "b;main 3000\nb;main;parse 5000\n");
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
