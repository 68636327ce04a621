// A node's owner and its guests, as different users with no privilege.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/json.hpp"
#include "tests/system/absence/lab.hpp"

namespace blomers::test {
namespace {

TEST(OwnerAndGuest, OnlyTheOwnerPausesAnotherUsersTaskWhichYields) {
  if (!Accounts::can_be_made()) GTEST_SKIP() << "accounts need root";
  Lab lab;
  lab.agent(0).call("settings.set", {{"settings", {{"owner.users", "eve"}, {"owner.dedicated", false}}}});
  ASSERT_TRUE(eventually([&] { return !lab.scheduler().node("n1").contains("dedicated"); }));
  // A session of the task's own making is lowered too.
  const std::string task = fmt::format(
      R"(<task name="t"><needs node="n1"/><command>cat /proc/self/autogroup >first;
         setsid -w sh -c 'until grep "nice 19" /proc/self/autogroup >second; do sleep 0.1; done'; {}</command></task>)",
      await_go);
  Process bobs(lab.dispatching("bob", {"run", lab.write_job("bob", "job", task)}));
  ASSERT_TRUE(eventually([&] { return !lab.lines("bob", "second").empty(); }));
  EXPECT_THAT(lab.lines("bob", "first"), testing::ElementsAre(testing::HasSubstr("nice 19")));

  const std::string agent = lab.agent(0).address();
  EXPECT_THAT(lab.blomers("ann", {"pause", "--agent", agent}).errors, testing::HasSubstr("owner.users"));
  EXPECT_EQ(lab.blomers("eve", {"pause", "1h", "--agent", agent}).status, 0);
  EXPECT_NE(lab.blomers("bob", {"resume", "--agent", agent}).status, 0);
  EXPECT_TRUE(eventually([&] {
    const Json guest =
        parse_json(lab.blomers("eve", {"guests", "--json", "--agent", agent}).output)["tasks"][0];
    return member(guest, "user") == "bob" && member(guest, "job") == "job" &&
           member(guest, "state") == "frozen";
  }));
  EXPECT_EQ(lab.blomers("eve", {"resume", "--agent", agent}).status, 0);
  lab.write("bob", "go");
  EXPECT_EQ(bobs.wait(), 0);
}

}  // namespace
}  // namespace blomers::test
