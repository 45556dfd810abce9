#include <gtest/gtest.h>

#include "stats.h"

TEST(Largest, OfNegatives) { EXPECT_EQ(largest(-987654, -1), -1); }
