#define BOOST_TEST_MODULE pipex
#include <boost/test/unit_test.hpp>
