// What crosses between a dispatcher and a node reads back as it was written, whatever bytes it holds.
#include "dispatch/supervisor/messages.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "dispatch/engines/ssh/file_versions.hpp"
#include "dispatch/supervisor/shell/script.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/process.hpp"

namespace blomers::dispatch {
namespace {

TEST(Messages, CarryAnyBytesOnOneLine) {
  EXPECT_TRUE(rc::check([](const std::vector<unsigned char>& any) {
    const std::string bytes(any.begin(), any.end());
    const std::string line = format_reply({"1-a/2", Reply::Kind::output, bytes});
    RC_ASSERT(line.find('\n') == std::string::npos);
    RC_ASSERT(parse_reply(line).value().text == bytes);

    const std::vector<std::string> entries{"A=" + bytes, "B=+"};
    RC_ASSERT(std::get<SetEnvironment>(parse_request(format_request(SetEnvironment{entries}))).entries ==
              entries);

    const Start sent{{.attempt = 2, .folder = "1-a", .step = ".pre", .nodes = {"n1"}}, bytes, true};
    const auto got = std::get<Start>(parse_request(format_request(sent)));
    RC_ASSERT(got.folder == bytes);
    RC_ASSERT(got.order.stem() == "1-a/2.pre");
  }));
}

TEST(Messages, NameNothingOutsideTheSpool) {
  for (const char* line :
       {"stop ../1", "stop 1-a/../../x", "release .. x", "release 1-a/.. x", "run 1-a/1", ""})
    EXPECT_THROW(parse_request(line), InputError) << line;
}

TEST(Messages, LeaveOutWhatALoginShellPrints) {
  for (const char* line : {"", "Welcome to n1", "1-a/2", "1-a/2 output %zz"})
    EXPECT_FALSE(parse_reply(line)) << line;
  EXPECT_FALSE(parse_ready("blomers is installed"));
}

TEST(Listing, HasFilesOfAnyName) {
  const test::ScratchFolder folder;
  folder.write("work.last", "token\n");
  const std::vector<std::string> names{" a b ", "-n", "sub/7 8", "two\nlines", "é\\'\"*"};
  for (const std::string& name : names) folder.write("work/" + name, name);
  const Listing listing =
      parse_listing(test::run({"sh", "-c", listing_script(single_quoted(folder / "work"))}).output);
  EXPECT_EQ(listing.last_use, "token");
  ASSERT_EQ(listing.files.size(), names.size());
  for (const std::string& name : names)
    EXPECT_TRUE(listing.files.at(name).looks_like(version_of(folder / ("work/" + name)).value())) << name;
}

TEST(Pattern, MatchesTheSameFilesInAShellAsHere) {
  const test::ScratchFolder folder;
  const std::vector<std::string> names{"$(x) 1.txt", ".hidden.txt", "a1.txt", "a2.log", "b;c.txt"};
  for (const std::string& name : names) folder.write(name, "");
  for (const std::string pattern : {"*.txt", "a[!1].*", "$(x) ?.txt", "b;*", "a[1-2]*"}) {
    std::string expected;
    for (const std::string& name : names) expected += matches_pattern(pattern, name) ? name + '|' : "";
    const std::string script =
        fmt::format("cd {} && printf '%s|' {}", single_quoted(folder / ""), shell_pattern(pattern));
    EXPECT_EQ(test::run({"env", "LC_ALL=C", "sh", "-c", script}).output, expected) << pattern;
  }
}

TEST(NodeCopies, NeverReplaceWhatTheUserMadeOrChanged) {
  using Action = NodeCopies::Action;
  const FileVersion first{1, 100};
  const FileVersion second{1, 200};
  NodeCopies copies;
  EXPECT_EQ(copies.action_for("new", first, std::nullopt), Action::fetch);
  EXPECT_EQ(copies.action_for("new", first, second), Action::keep_there);
  EXPECT_EQ(copies.action_for("huge", {gibibytes(1).count, 100}, std::nullopt), Action::keep_there);
  copies.note_sent("input", first);
  EXPECT_EQ(copies.action_for("input", first, second), Action::nothing);
  EXPECT_EQ(copies.action_for("input", second, first), Action::keep_there);
  copies.note_fetched("new", first, false);
  EXPECT_EQ(copies.action_for("new", first, first), Action::fetch);
  copies.note_fetched("new", first, true);
  EXPECT_EQ(copies.action_for("new", first, first), Action::nothing);
  EXPECT_EQ(copies.action_for("new", second, first), Action::fetch);
  EXPECT_EQ(copies.action_for("new", second, FileVersion{5, 150}), Action::keep_there);
}

}  // namespace
}  // namespace blomers::dispatch
