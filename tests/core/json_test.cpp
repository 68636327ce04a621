#include "core/json.hpp"

#include <gmock/gmock.h>

#include "core/error.hpp"

namespace blomers {
namespace {

std::string nested_lists(int depth) {
  return std::string(depth, '[') + std::string(depth, ']');
}

TEST(JsonText, NamesTheLineOfAFault) {
  EXPECT_THAT([] { parse_json("{\n\"a\": 1,\n\"b\": }", "jobs.json"); },
              testing::ThrowsMessage<InputError>(testing::StartsWith("jobs.json:3:")));
}

TEST(JsonText, HoldsItsLimits) {
  EXPECT_TRUE(parse_json(nested_lists(max_json_nesting)).is_array());
  EXPECT_THROW(parse_json(nested_lists(max_json_nesting + 1)), InputError);
  EXPECT_THROW(parse_json(nested_lists(1'000'000)), InputError);
  EXPECT_EQ(parse_json(R"(["[[[,,,,,,,,"])", "", 5).size(), 1);
  EXPECT_THROW(parse_json("[1,2,3,4,5,6,7,8]", "", 5), InputError);
}

TEST(JsonText, WritesBrokenTextAsUtf8) {
  EXPECT_EQ(dump_json("a\xFF"), "\"a\U0010FEFF\"");
}

TEST(JsonText, RefusesAMemberOfTheWrongTypeOrSize) {
  const Json object = parse_json(R"({"big": 3000000000, "part": 1.5, "word": "1", "nothing": null})");
  EXPECT_EQ(required_member<std::int64_t>(object, "big"), 3'000'000'000);
  EXPECT_EQ(optional_member<int>(object, "nothing"), std::nullopt);
  for (const char* key : {"big", "part", "word", "missing"}) {
    EXPECT_THAT([&] { required_member<int>(object, key); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(key)));
  }
}

}  // namespace
}  // namespace blomers
