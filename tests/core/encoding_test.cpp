#include "core/encoding.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers {
namespace {

using namespace std::string_literals;

TEST(Encoding, ReadsTextAsEditorsSaveIt) {
  for (const std::string& saved :
       {"é\nb"s, "\xEF\xBB\xBFé\r\nb"s, "é\rb"s, "\xE9\r\nb"s, "\xFF\xFE\xE9\0\r\0\n\0b\0"s,
        "\xFE\xFF\0\xE9\0\n\0b"s, "\xFF\xFE\0\0\xE9\0\0\0\n\0\0\0b\0\0\0"s}) {
    EXPECT_EQ(decode_text(saved, "f"), "é\nb") << printable(saved);
  }
  EXPECT_EQ(decode_text("<\0a\0/\0>\0"s, "f"), "<a/>");
  EXPECT_EQ(decode_text("\xFF\xFE\x3D\xD8\x00\xDE"s, "f"), "\U0001F600");
  EXPECT_EQ(decode_text("\xFE\xFF\xD8\x3D\xDE\x00"s, "f"), "\U0001F600");
  EXPECT_EQ(decode_text("\0\0\xFE\xFF\0\1\xF6\0"s, "f"), "\U0001F600");
  EXPECT_EQ(decode_text("\0<\0a\0/\0>"s, "f"), "<a/>");
  EXPECT_EQ(to_utf8("\x80 5"), "€ 5");
  EXPECT_EQ(to_utf8("\x81\xE9"), "\u0081é");
}

TEST(Encoding, NamesTheLineWhereUtf16IsBroken) {
  for (const std::string& end : {"b"s, "\x3D\xD8"s, "\x00\xDE"s, "\x3D\xD8z\0"s}) {
    EXPECT_THAT([&] { decode_text("\xFF\xFEz\0\n\0"s + end, "f"); },
                testing::ThrowsMessage<InputError>(testing::StartsWith("f:2:")))
        << printable(end);
  }
}

TEST(Encoding, NamesAFileThatIsNotText) {
  EXPECT_THAT([] { decode_text("\177ELF\2\1\1\0\0\0\0\0\0\0\0\0\3"s, "jobs.xml"); },
              testing::ThrowsMessage<InputError>(testing::StartsWith("jobs.xml")));
}

TEST(Encoding, RefusesOverlongFormsAndSurrogates) {
  for (const char* bytes :
       {"\xC0\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82", "\x80", "\xE0\x80\x80",
        "\xF0\x80\x80\x80", "\xED\x20\x80", "\xF4\x20\x80\x80", "\xF8\x88\x80\x80\x80", "\xC3("}) {
    EXPECT_FALSE(is_utf8(bytes)) << printable(bytes);
  }
}

TEST(Encoding, MakesUtf8OfAnyBytesAndCutsItBetweenCharacters) {
  EXPECT_TRUE(rc::check([](const std::string& bytes, unsigned char limit) {
    const std::string text = to_utf8(bytes);
    const std::string_view start = utf8_prefix(text, limit);
    RC_ASSERT(is_utf8(text) && is_utf8(start));
    RC_ASSERT(start.size() <= limit && start.size() + 3 >= std::min<std::size_t>(limit, text.size()));
  }));
}

TEST(Text, CannotForgeALineOrDriveATerminal) {
  EXPECT_EQ(printable("naïve name"), "naïve name");
  EXPECT_TRUE(rc::check([](const std::string& bytes) {
    const std::string shown = printable(bytes + "\n\x1b[2J\xC2\x9B");
    RC_ASSERT(is_utf8(shown));
    RC_ASSERT(shown.find_first_of("\n\r\x1b") == std::string::npos);
    RC_ASSERT(shown.find("\xC2\x9B") == std::string::npos);
  }));
}

TEST(Text, StaysTextInCsv) {
  EXPECT_EQ(csv_field("plain"), "plain");
  EXPECT_EQ(csv_field("=1+1"), "'=1+1");
  EXPECT_EQ(csv_field("@a,\"b\""), R"("'@a,""b""")");
}

TEST(Text, SuggestsOnlyLikelyCorrections) {
  const std::array<std::string_view, 2> known{"deadline", "priority"};
  EXPECT_THAT(did_you_mean("dedline", known), testing::HasSubstr("deadline"));
  EXPECT_EQ(did_you_mean("colour", known), "");
}

}  // namespace
}  // namespace blomers
