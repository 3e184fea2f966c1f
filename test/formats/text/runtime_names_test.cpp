#include <boost/test/unit_test.hpp>

#include "formats/text/runtime_names.h"

namespace pipex::test {

BOOST_AUTO_TEST_SUITE(runtime_names_test)

BOOST_AUTO_TEST_CASE(libraries_and_allocators_are_told_from_a_programs_own_functions) {
  for (const char* name :
       {"std::vector<int>::push_back", "operator new", "_int_malloc", "free",
        "__memmove_avx_unaligned", "<alloc::vec::Vec<T> as core::clone::Clone>::clone",
        "runtime.mallocgc", "<u64>::wrapping_add", "<T as alloc::slice::ConvertVec>::to_vec",
        "<u8 as <[_]>::to_vec_in::ConvertVec>::to_vec"})
    BOOST_TEST(formats::is_runtime_function(name), name);
  for (const char* name :
       {"main", "free_list", "Parser<std::string>::run", "<app::Row as core::clone::Clone>::clone",
        "<u64 as app::Encode>::encode", "<app::Row>::new", "<module>", "<lambda(int)>::operator()",
        ""})
    BOOST_TEST(!formats::is_runtime_function(name), name);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
