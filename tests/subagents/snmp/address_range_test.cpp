#include "subagents/devices/address_range.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "core/error.hpp"

namespace blomers::snmp {
namespace {

std::vector<std::string> addresses_in(std::string_view text) {
  const AddressRange range(text);
  std::vector<std::string> addresses;
  addresses.reserve(range.size());
  for (std::size_t position = 0; position < range.size(); ++position) addresses.push_back(range.at(position));
  return addresses;
}

TEST(AddressRange, ReadsNetworksSpansAndLists) {
  using testing::ElementsAre;
  EXPECT_THAT(addresses_in("192.0.2.6/30"), ElementsAre("192.0.2.5", "192.0.2.6"));
  EXPECT_THAT(addresses_in("192.0.2.4/31"), ElementsAre("192.0.2.4", "192.0.2.5"));
  EXPECT_THAT(addresses_in("192.0.2.9/32, 192.0.2.1-2"), ElementsAre("192.0.2.1", "192.0.2.2", "192.0.2.9"));
  EXPECT_THAT(addresses_in("10.0.0.255-10.0.1.0"), ElementsAre("10.0.0.255", "10.0.1.0"));
  EXPECT_THAT(addresses_in("2001:DB8::/127"), ElementsAre("2001:db8::", "2001:db8::1"));
  EXPECT_EQ(AddressRange("10.1.0.0/16").size(), 65'534U);
  EXPECT_EQ(AddressRange("2001:db8::/112").size(), most_addresses);
}

TEST(AddressRange, RefusesWhatIsVagueLargeOrNotOfSingleHosts) {
  for (const char* text : {"",
                           "switch",
                           "192.0.2",
                           "192.0.2.1:161",
                           "192.0.2.010",
                           "192.0.2.*",
                           "192.0.2.0/33",
                           "192.0.2.0/",
                           "192.0.2.9-3",
                           "192.0.2.1-2001:db8::1",
                           "10.0.0.0/15",
                           "0.0.0.0/0",
                           "::/0",
                           "2001:db8::/64",
                           "10.0.0.0-10.1.0.0",
                           "10.0.0.0/16,10.1.0.0/24",
                           "0.0.0.0",
                           "224.0.0.1",
                           "255.255.255.255",
                           "ff02::1",
                           "223.255.255.255-224.0.0.0"}) {
    EXPECT_THROW(AddressRange{text}, InputError) << text;
  }
}

RC_GTEST_PROP(AddressRange, HoldsEachGivenAddressOnceAndNoOther, ()) {
  std::string text;
  std::set<int> wanted;
  for (int spans = *rc::gen::inRange(1, 6); spans > 0; --spans) {
    const int first = *rc::gen::inRange(0, 256);
    const int last = *rc::gen::inRange(first, 256);
    text += fmt::format("192.0.2.{}-{},", first, last);
    for (int host = first; host <= last; ++host) wanted.insert(host);
  }
  std::vector<std::string> expected;
  expected.reserve(wanted.size());
  for (const int host : wanted) expected.push_back(fmt::format("192.0.2.{}", host));
  RC_ASSERT(addresses_in(text) == expected);
}

}  // namespace
}  // namespace blomers::snmp
