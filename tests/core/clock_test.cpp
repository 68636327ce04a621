#include "core/clock.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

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
  for (const char* text : {"01/02/2027", "2027-02-29", "2027-01-15T24:00Z", "2027-01-15T08:00 CET", ""}) {
    EXPECT_THROW(parse_timestamp(text), InputError) << text;
  }
}

TEST(Timestamp, ReadsBackWhatItWrites) {
  EXPECT_TRUE(rc::check([](std::uint32_t seconds, unsigned char quarters) {
    const Timestamp time = from_unix_seconds(seconds + quarters / 4.0);
    RC_ASSERT(std::abs((parse_timestamp(format_timestamp(time)) - time).count()) < 1e-3);
  }));
}

}  // namespace
}  // namespace blomers
