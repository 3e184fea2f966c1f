#include <boost/test/unit_test.hpp>

#include "formats/text/runtime_names.h"

namespace pipex::test {

BOOST_AUTO_TEST_SUITE(runtime_names_test)

BOOST_AUTO_TEST_CASE(libraries_and_allocators_are_told_from_a_programs_own_functions) {
  for (const char* name :
       {"std::vector<int>::push_back", "operator new", "_int_malloc", "free",
        "__memmove_avx_unaligned", "<alloc::vec::Vec<T> as core::clone::Clone>::clone",
        "runtime.mallocgc", "hashbrown::raw::RawTable::reserve_rehash", "<u64>::wrapping_add",
        "<T as alloc::slice::ConvertVec>::to_vec", "<u8 as <[_]>::to_vec_in::ConvertVec>::to_vec"})
    BOOST_TEST(formats::is_runtime_function(name), name);
  for (const char* name :
       {"main", "free_list", "Parser<std::string>::run", "<app::Row as core::clone::Clone>::clone",
        "<u64 as app::Encode>::encode", "<app::Row>::new", "<module>", "<lambda(int)>::operator()",
        ""})
    BOOST_TEST(!formats::is_runtime_function(name), name);
}

BOOST_AUTO_TEST_CASE(the_standard_libraries_of_python_and_node_are_known_by_their_files) {
  for (const char* name : {"py::Thread.run:/usr/lib/python3.13/threading.py",
                           "py::_load:<frozen importlib._bootstrap>", "JS:~resolve node:path:9:1"})
    BOOST_TEST(formats::is_runtime_function(name), name);
  for (const char* name : {"py::work:/src/a.py", "py::get:/v/lib/python3.13/site-packages/a.py",
                           "JS:*work /src/node:1:1"})
    BOOST_TEST(!formats::is_runtime_function(name), name);
}

BOOST_AUTO_TEST_CASE(a_managed_runtime_is_known_by_its_file_name) {
  for (const char* name : {"python", "python3.13t", "libpython3.12.so.1.0"})
    BOOST_TEST(formats::managed_runtime_of(name) == "Python", name);
  for (const char* name : {"node", "nodejs", "libnode.so.108"})
    BOOST_TEST(formats::managed_runtime_of(name) == "Node", name);
  BOOST_TEST(formats::managed_runtime_of("libjvm.so") == "Java");
  for (const char* name : {"python_bindings.so", "node_exporter", "app"})
    BOOST_TEST(formats::managed_runtime_of(name).empty(), name);
}

BOOST_AUTO_TEST_CASE(start_up_code_stubs_and_system_libraries_are_not_the_programs_own) {
  for (const char* name :
       {"_start", "clone3", "execute_native_thread_routine", "__libc_start_main@@GLIBC_2.34",
        "Interpreter", "StubRoutines (1)", "Builtin:Call", "read@plt", "(idle)", "(program)",
        "(garbage collector)", "malloc"})
    BOOST_TEST(!formats::is_own_code(name, "/src/app"), name);
  for (const char* path : {"[vdso]", "node:fs", "/lib/libz.so.1", "/usr/lib64/libc.so.6"})
    BOOST_TEST(!formats::is_own_code("work", path), path);
  for (const char* path : {"", "/src/libapp.so", "/usr/lib/postgresql/postgres"})
    BOOST_TEST(formats::is_own_code("work", path), path);
}

BOOST_AUTO_TEST_CASE(the_loader_and_the_c_and_cpp_libraries_have_start_up_code) {
  for (const char* file : {"ld-linux-x86-64.so.2", "ld.so.1"})
    BOOST_TEST((formats::is_loader(file) && formats::has_start_up_code(file)), file);
  for (const char* file : {"libc.so.6", "libc-2.17.so", "libpthread.so.0", "libstdc++.so.6"})
    BOOST_TEST((!formats::is_loader(file) && formats::has_start_up_code(file)), file);
  BOOST_TEST(!formats::has_start_up_code("libcurl.so.4"));
}

BOOST_AUTO_TEST_CASE(a_cpp_namespace_py_is_not_python) {
  BOOST_TEST(formats::is_python_function("py::<module>:<string>"));
  for (const char* name : {"py::call", "py::object::call", "work:/a.py"})
    BOOST_TEST(!formats::is_python_function(name), name);
}

BOOST_AUTO_TEST_CASE(only_the_idle_task_is_idle_in_the_kernels_functions) {
  for (const char* name : {"intel_idle", "acpi_safe_halt", "acpi_processor_ffh_cstate_enter",
                           "snooze_loop", "plpar_hcall_norets", "xen_hypercall_sched_op"}) {
    BOOST_TEST(formats::is_idle("swapper/3", name), name);
    BOOST_TEST(!formats::is_idle("app", name), name);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
