#include <boost/test/unit_test.hpp>
#include <random>

#include "formats/text/short_name.h"

namespace pipex::test {

BOOST_AUTO_TEST_SUITE(short_name_test)

BOOST_AUTO_TEST_CASE(arguments_tags_and_inline_namespaces_go) {
  for (const auto& [name, wanted] : std::initializer_list<std::pair<const char*, const char*>>{
           {"std::vector<std::pair<int, long>, std::allocator<int> >::push_back",
            "std::vector::push_back"},
           {"std::__cxx11::basic_string<char>::_M_append", "std::basic_string::_M_append"},
           {"std::__1::sort[abi:v160006]<int*>", "std::sort"},
           {"std::chrono::_V2::steady_clock::now", "std::chrono::steady_clock::now"},
           {"fmt::v9::detail::write<char>", "fmt::detail::write"},
           {"api::v2::get", "api::v2::get"},
           {"memcpy@@GLIBC_2.14", "memcpy"},
           {"memcpy@plt", "memcpy@plt"},
           {"Fixed<(1>2), &Key::operator> >::get", "Fixed::get"},
           {"run(std::span<int>)::{lambda(auto:1)#1}::operator()<int>",
            "run(std::span)::{lambda(auto:1)#1}::operator()"},
           {"<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop",
            "<alloc::vec::Vec as core::ops::drop::Drop>::drop"},
           {"core::ptr::drop_in_place::<Box<dyn Fn() -> u8>>", "core::ptr::drop_in_place"},
           {"core[0123456789abcdef]::slice::<impl [T]>::sort", "core::slice::<impl [T]>::sort"},
           {"main.(*List[go.shape.[]int]).Push", "main.(*List).Push"}})
    BOOST_TEST(formats::short_name(name) == wanted);
}

BOOST_AUTO_TEST_CASE(operators_survive) {
  for (const std::string sign : {"<", "<<", "<=", "<=>", "<<=", ">", ">>", ">=", ">>=", "->", "->*",
                                 "()", "[]", "==", "-", "+=", " new[]"}) {
    BOOST_TEST(formats::short_name("Key<int>::operator" + sign) == "Key::operator" + sign);
    const std::string name = "operator" + sign;
    BOOST_TEST(formats::short_name(name + (sign.ends_with('<') ? " <char>" : "<char>")) == name);
  }
}

BOOST_AUTO_TEST_CASE(brackets_that_are_no_arguments_stay) {
  for (const char* name :
       {"py::<module>:/app/a<b>.py", "py::Row.<locals>.get:/app/a.py",
        "JS:*<anonymous> /app/page[id].js:1:2", "Ljava/lang/String;::<init>",
        "void Row.<clinit>(int[])", "Program::<Main>b__0", "[libc.so.6]", "cut<short", ""})
    BOOST_TEST(formats::short_name(name) == name);
}

BOOST_AUTO_TEST_CASE(a_label_has_the_functions_own_name_first) {
  for (const auto& [name, wanted] : std::initializer_list<std::pair<const char*, const char*>>{
           {"std::__detail::_Compiler<std::regex_traits<char> >::_M_atom",
            "_M_atom|std::__detail::_Compiler"},
           {"Key<int>::operator<", "operator<|Key"},
           {"Match::operator std::string", "operator std::string|Match"},
           {"(anonymous namespace)::parse", "parse|(anonymous namespace)"},
           {"<Row<T> as core::fmt::Debug>::fmt", "fmt|<Row as core::fmt::Debug>"},
           {"app::run::{{closure}}", "run::{{closure}}|app"},
           {"example.org/web/mux.(*Router).Serve.func1", "Serve.func1|mux.(*Router)"},
           {"py::load:/app/lib/store.py", "load|store.py"},
           {"JS:*render /app/view.js:3:9", "render|view.js:3:9"},
           {"load (lib/store.py:12)", "load|store.py:12"},
           {"parse.part.0.cold", "parse.part.0.cold|"},
           {"memcpy@@GLIBC_2.14", "memcpy|"},
           {"[libc.so.6]", "[libc.so.6]|"}}) {
    const formats::NameParts parts(name);
    BOOST_TEST(parts.own + '|' + parts.scope == wanted);
  }
}

BOOST_AUTO_TEST_CASE(any_text_gives_a_name_that_is_no_longer) {
  constexpr std::array kPieces{"a", "::", "<",   ">",    "(", ")", "[",  "]", "operator",
                               " ", ".",  "__1", "py::", ":", "/", "->", "{"};
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    std::string name;
    for (auto count = 1 + random() % 12; count > 0; --count)
      name += kPieces[random() % kPieces.size()];
    BOOST_TEST(formats::short_name(name).size() <= name.size(), name);
    BOOST_TEST(!formats::NameParts(name).own.empty(), name);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace pipex::test
