#include "formats/elf/demangle.h"

#include <fmt/core.h>
#include <boost/test/unit_test.hpp>

namespace pipex::test {
BOOST_AUTO_TEST_SUITE(demangle_test)

using formats::demangle;

BOOST_AUTO_TEST_CASE(only_the_outermost_parameter_list_goes) {
  BOOST_TEST(demangle("_ZN3BoxIL4Kind0EE3getEv") == "Box<(Kind)0>::get");
  BOOST_TEST(demangle("_ZN3BoxIL4Kind1EE3getEv") == "Box<(Kind)1>::get");
  BOOST_TEST(demangle("_ZZ4workiENKUliE_clEi") == "work(int)::{lambda(int)#1}::operator()");
  BOOST_TEST(demangle("_ZN12_GLOBAL__N_14stepEv") == "(anonymous namespace)::step");
}

BOOST_AUTO_TEST_CASE(a_version_stays_and_other_names_are_left_alone) {
  BOOST_TEST(demangle("_Z4workv@@LIB_1") == "work@@LIB_1");
  for (const std::string name : {"_Znot_mangled", "_Reset", "i", "main.llvm.1", ""})
    BOOST_TEST(demangle(name) == name);
}

BOOST_AUTO_TEST_CASE(rust_names_lose_their_hashes) {
  BOOST_TEST(demangle("_ZN4core3fmt5write17h0123456789abcdefE") == "core::fmt::write");
  BOOST_TEST(demangle("_ZN4core3fmt5write17h0123456789abcdefE.llvm.42") == "core::fmt::write");
  BOOST_TEST(demangle("_RNvCs15kBYyAo9fc_7mycrate7example") == "mycrate::example");
}

BOOST_AUTO_TEST_CASE(a_name_that_would_take_megabytes_stays_mangled) {
  // f<T(22)>(int), where T(0) is int and T(n + 1) is P<T(n), T(n)>.
  std::string name = "_Z1fI1PI";
  for (int i = 0; i < 21; ++i) name += "S0_I";
  name += "iiE";
  for (const char c : std::string_view("123456789ABCDEFGHIJKL"))
    name += std::string("S") + c + "_E";
  name += "Eii";
  BOOST_TEST((formats::demangle(name) == name));
}

BOOST_AUTO_TEST_CASE(other_languages_have_their_own_rules) {
  BOOST_TEST(formats::demangle("camlStdlib__List__$3e$3d_380") == "Stdlib.List.>=_380");
  BOOST_TEST(formats::demangle("caml_alloc") == "caml_alloc");
  BOOST_TEST(formats::demangle("_D3app5Shape4areaMxFiZd") == "app.Shape.area");
  BOOST_TEST(formats::demangle("_DYNAMIC") == "_DYNAMIC");
  BOOST_TEST(formats::demangle("Ljava/util/Map$Entry;get([[BLjava/lang/String;J)V") ==
             "java.util.Map$Entry.get(byte[][], java.lang.String, long)");
  BOOST_TEST(formats::demangle("Ljava/lang/Object;<init>()V") == "java.lang.Object<init>()");
  BOOST_TEST(formats::demangle("LazyCompile:run a;b(x") == "LazyCompile:run a;b(x");
}

BOOST_AUTO_TEST_CASE(a_long_name_is_demangled_and_a_deep_one_does_no_harm) {
  const std::string scope(9000, 'a');
  BOOST_TEST((formats::demangle("_ZN9000" + scope + "3runEv") == scope + "::run"));
  const std::string deep = "_Z1fI" + std::string(60'000, 'P') + "iEvv";
  BOOST_TEST((formats::demangle(deep) == deep));
}

BOOST_AUTO_TEST_CASE(a_signature_is_the_parameters_and_qualifiers_of_a_cpp_function) {
  for (const auto& [symbol, wanted] : {std::pair("_Z3puti", "(int)"),
                                       {"_Z3putl.isra.0.cold", "(long)"},
                                       {"_ZNK3Box3getEPKc@plt", "(char const*) const"},
                                       {"_Z3maxIiET_S0_S0_", "(int, int)"},
                                       {"_ZN4core3fmt5write17h0123456789abcdefE", ""},
                                       {"put", ""}})
    BOOST_TEST(formats::signature_of(symbol) == wanted, symbol);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace pipex::test
