#include <gtest/gtest.h>

#include "compiler/check/front_end.h"

namespace pipec {
namespace {

// A job checks only the functions that it uses, so nothing else would notice an error in the others.
TEST(Library, HasNoErrors) {
  EXPECT_EQ(check_library(), "");
}

}  // namespace
}  // namespace pipec
