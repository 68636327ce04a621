#include "core/clock.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <iostream>

#include "core/error.hpp"

namespace blomers {
namespace {

TEST(Timestamp, ReadsEachWayToWriteOneMoment) {
  for (const char* text : {"2027-01-15T08:00:00Z", "2027-01-15 09:00+01:00", "2027-01-15t02:30:00-0530",
                           " 2027/01/15 08:00:00 UTC "}) {
    EXPECT_EQ(unix_seconds(parse_timestamp(text)), 1'800'000'000) << text;
  }
  EXPECT_EQ(unix_seconds(parse_timestamp("2027-01-15T08:00:00,5Z")), 1'800'000'000.5);
}

TEST(Timestamp, RefusesWhatIsAmbiguousOrDoesNotExist) {
  for (const char* text : {"01/02/2027", "2027-02-29", "2027-01-15T24:00Z", "2027-01-15T08:00 CET", "",
                           "2027-00-15", "2027-01-00", "2027-01-15T08", "2027-01-15T08:00.5Z",
                           "2027-01-15T08:00+24:00", "2027-01-15T08:60Z"}) {
    EXPECT_THROW(parse_timestamp(text), InputError) << text;
  }
}

TEST(Timestamp, UsesTheLocalOffsetOfItsOwnDate) {
  EXPECT_EXIT(
      {
        setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
        tzset();
        for (const char* text : {"2027-01-15", "2027-07-15 12:00"})
          std::cerr << format_timestamp(parse_timestamp(text)) << ' '
                    << format_local_time(parse_timestamp(text)) << ' ';
        _exit(0);
      },
      testing::ExitedWithCode(0),
      "2027-01-14T23:00:00Z 2027-01-15 00:00:00 2027-07-15T10:00:00Z 2027-07-15 12:00:00");
}

TEST(Timestamp, IsExactAroundMidnightAndAtItsLimits) {
  for (const char* text : {"1600-02-29T00:00:00Z", "1969-12-31T23:59:59.999Z", "2027-12-31T23:59:59.999Z",
                           "2028-01-01T00:00:00.001Z", "9999-12-31T23:59:59Z"})
    EXPECT_EQ(format_timestamp(parse_timestamp(text)), text);
  EXPECT_EQ(format_timestamp(parse_timestamp("2016-12-31T23:59:60z")), "2017-01-01T00:00:00Z");
  EXPECT_EQ(format_timestamp(from_unix_seconds(1e300)), "9999-12-31T23:59:59Z");
}

TEST(Timestamp, ReadsBackWhatItWrites) {
  EXPECT_TRUE(rc::check([](std::uint32_t seconds, unsigned char quarters) {
    const Timestamp time = from_unix_seconds(seconds + quarters / 4.0);
    RC_ASSERT(std::abs((parse_timestamp(format_timestamp(time)) - time).count()) < 1e-3);
  }));
}

}  // namespace
}  // namespace blomers
