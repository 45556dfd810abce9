#include <gtest/gtest.h>

#include "stats.h"

TEST(Mean, OfTwo) { EXPECT_EQ(mean(1, 3), 2); }
TEST(Mean, DISABLED_Later) { FAIL(); }
TEST(Largest, OfPositives) { EXPECT_EQ(largest(5, 1), 5); }
