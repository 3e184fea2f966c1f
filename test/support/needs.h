#pragma once
#include <boost/test/unit_test.hpp>
#include <iostream>

#include "pipeline/recorder/perf_program.h"

// Decorators that skip a test where it cannot run. scripts/test lists the lines that they print.
namespace pipex::test {

inline boost::unit_test::precondition needs(const std::string& what,
                                            const std::function<bool()>& is_there) {
  return boost::unit_test::precondition([what, is_there](boost::unit_test::test_unit_id id) {
    if (is_there()) return true;
    std::cout << "skipped: "
              << boost::unit_test::framework::get(id, boost::unit_test::TUT_ANY).full_name()
              << " needs " << what << '\n';
    return false;
  });
}

inline boost::unit_test::precondition needs_program(const std::string& name) {
  return needs(name, [name] { return !pipeline::find_program(name).empty(); });
}

inline boost::unit_test::precondition needs_arm64_compiler() {
  return needs_program("aarch64-linux-gnu-gcc");
}

}  // namespace pipex::test
