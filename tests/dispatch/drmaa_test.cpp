#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "core/error.hpp"
#include "dispatch/engines/drmaa/drmaa_settings.hpp"
#include "protocol/drmaa/times.hpp"

namespace blomers::drmaa {
namespace {

std::string moment_after(const char* now, const char* text) {
  return format_timestamp(parse_moment(text, parse_timestamp(now)));
}

TEST(DrmaaTimes, APartialMomentIsTheNextThatFits) {
  EXPECT_EQ(moment_after("2027-01-31T12:00:00Z", "18:00 +01:00"), "2027-01-31T17:00:00Z");
  EXPECT_EQ(moment_after("2027-01-31T12:00:00Z", "09:30:15 +00:00"), "2027-02-01T09:30:15Z");
  EXPECT_EQ(moment_after("2027-01-31T12:00:30Z", "12:00 +00:00"), "2027-01-31T12:00:00Z");
  EXPECT_EQ(moment_after("2027-02-01T03:00:00Z", "23:00 -08:00"), "2027-02-01T07:00:00Z");
  EXPECT_EQ(moment_after("2027-01-31T12:00:00Z", "30 00:00 +00:00"), "2027-03-30T00:00:00Z");
  EXPECT_EQ(moment_after("2027-01-31T12:00:00Z", "02/29 00:00 +00:00"), "2028-02-29T00:00:00Z");
  EXPECT_EQ(moment_after("2027-01-31T12:00:00Z", "26/12/24 18:00 +00:00"), "2026-12-24T18:00:00Z");
}

TEST(DrmaaTimes, WhatIsNoMomentIsRefused) {
  for (const char* text : {"", "18", "24:00", "18::00", "02/30 10:00", "2027/13/01 10:00",
                           "2027/01/257 10:00", "1 2 10:00", "10:00 +1", "+01:00"})
    EXPECT_THROW(moment_after("2027-01-31T12:00:00Z", text), InputError) << text;
}

RC_GTEST_PROP(DrmaaTimes, ASpanReadsBack, ()) {
  const Seconds span{*rc::gen::inRange(0, 100'000'000)};
  RC_ASSERT(parse_span(format_span(span)) == span);
}

TEST(NativeSpecification, AsksEachSystemForThePlannedNode) {
  const orders::Order order{.nodes = {"n1"}, .cores = 4, .gpus = 1, .memory = gibibytes(2)};
  const auto of = [&](const char* system) {
    return dispatch::native_specification("{default}", system, order);
  };
  EXPECT_EQ(of("SGE 8.1.9"), "-r n -l hostname=n1 -pe smp 4");
  EXPECT_EQ(of("PBS Professional"), "-r n -l select=1:host=n1:ncpus=4:mem=2048mb:ngpus=1");
  EXPECT_EQ(of("IBM Spectrum LSF 10.1"), "-rn -m n1 -n 4");
  EXPECT_THAT(of("HTCondor"), testing::StartsWith("requirements = Machine == \"n1\"\nrequest_cpus = 4"));
  EXPECT_THROW(of("Other"), InputError);
  EXPECT_EQ(dispatch::native_specification("-q {node} -c {cores}", "Other", order), "-q n1 -c 4");
}

TEST(NativeSpecification, TakesNoOptionFromANodesName) {
  EXPECT_THROW(dispatch::native_specification("{default}", "SGE", {.nodes = {"n1 -P other"}}), InputError);
}

}  // namespace
}  // namespace blomers::drmaa
