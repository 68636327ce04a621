#include "core/units.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "core/error.hpp"

namespace blomers {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Units, ReadsSizesAsPeopleWriteThem) {
  for (const char* text : {"4GiB", "4G", "4 GiB", "4gib", " 4096Mi ", "4\u00a0GiB", "4294967296 bytes"}) {
    EXPECT_EQ(parse_bytes(text), gibibytes(4)) << text;
  }
  EXPECT_EQ(parse_bytes("1.5GB").count, 1'500'000'000);
  EXPECT_EQ(parse_bytes("1EiB").count, 1LL << 60);
  EXPECT_EQ(parse_bytes("0").count, 0);
}

TEST(Units, SaysWhyASizeIsRefused) {
  const auto refused = [](const char* why) { return ThrowsMessage<InputError>(HasSubstr(why)); };
  EXPECT_THAT([] { parse_bytes("4096"); }, refused("no unit"));
  EXPECT_THAT([] { parse_bytes("-1GiB"); }, refused("negative"));
  EXPECT_THAT([] { parse_bytes("1,5GiB"); }, refused("comma"));
  EXPECT_THAT([] { parse_bytes("4 gigs"); }, refused("unknown"));
  EXPECT_THAT([] { parse_bytes("1e30B"); }, refused("above"));
  EXPECT_THAT([] { parse_bytes("nanB"); }, refused("number"));
  EXPECT_THAT([] { parse_bytes(""); }, refused("number"));
}

TEST(Units, ReadsDurations) {
  for (const char* text : {"5400s", "90m", "1.5h", "1h30m", "1H 30 min", "+90m", "01:30:00"}) {
    EXPECT_EQ(parse_duration(text), Seconds{5400}) << text;
  }
  for (const char* text : {"90", "1h30", "1:30", "-5s", "1h-5m", "1000y", "soon"}) {
    EXPECT_THROW(parse_duration(text), InputError) << text;
  }
}

TEST(Units, TellsBitsFromBytesInRates) {
  for (const char* text : {"125MB/s", "1Gbit/s", "1Gb/s", "1000 Mbps"}) {
    EXPECT_EQ(parse_rate(text).count, 125e6) << text;
  }
  EXPECT_EQ(parse_rate("1MiB/s").count, 1 << 20);
  EXPECT_THROW(parse_rate("1GB"), InputError);
}

TEST(Units, WritesForPeople) {
  EXPECT_EQ(format_bytes(mebibytes(3584)), "3.5 GiB");
  EXPECT_EQ(format_bytes({1023}), "1023 B");
  EXPECT_EQ(format_duration(Seconds{12.5}), "12.5s");
  EXPECT_EQ(format_duration(Seconds{59.99}), "1m");
  EXPECT_EQ(format_duration(Seconds{3720}), "1h 02m");
}

TEST(Units, ReadsBackWhatItWrites) {
  EXPECT_TRUE(rc::check([] {
    const auto count = *rc::gen::inRange<std::int64_t>(0, 1LL << 50);
    RC_ASSERT(std::abs(parse_bytes(format_bytes({count})).count - count) <= count / 20);
    const Seconds span{*rc::gen::inRange(0, 100'000'000) / 10.0};
    RC_ASSERT(std::chrono::abs(parse_duration(format_duration(span)) - span).count() <= span.count() / 40);
  }));
}

}  // namespace
}  // namespace blomers
