#include "core/raw_bytes.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace blomers {
namespace {

TEST(RawBytes, SurviveJson) {
  EXPECT_TRUE(rc::check([](const std::string& bytes) {
    RC_PRE(!has_escaped_bytes(bytes));
    const std::string text = parse_json(dump_json(bytes));
    RC_ASSERT(is_utf8(text) && text == escape_raw_bytes(text));
    RC_ASSERT(restore_raw_bytes(text) == bytes);
    RC_ASSERT(printable(text) == printable(bytes));
  }));
}

TEST(RawBytes, AreKeptInAListOfNames) {
  EXPECT_EQ(restore_raw_bytes(decode_keeping_bytes("caf\xe9\r\nn\u00e9\n", "f")), "caf\xe9\nn\u00e9\n");
  EXPECT_EQ(decode_keeping_bytes(std::string("\xff\xfe\xe9\0", 4), "f"), "\u00e9");
}

}  // namespace
}  // namespace blomers
