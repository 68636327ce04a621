// A real task among its node's top processes.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "core/json.hpp"
#include "tests/system/dispatch/test_pool.hpp"

namespace blomers::test {
namespace {

TEST(TopProcesses, NameATaskByItsJob) {
  TestPool pool("local");
  pool.first_agent().call("settings.set", {{"settings", {{"processes.interval", "0.2s"}}}});
  // The node is a made-up machine, so the task puts itself in its /proc. There is a task for each node.
  const std::string file = pool.write_job(
      fmt::format(
          R"(<task name="t" count="2" cores="2"><command>ln -s /proc/$$ {}/proc/; {}</command></task>)",
          pool.first_agent().machine().path().string(), await_go),
      R"(name="night film")");
  Process running(pool.dispatching({"run", file}));
  EXPECT_TRUE(eventually([&] {
    const Json snapshot = pool.first_agent().call("snapshot", {{"resources", {"processes"}}});
    return std::ranges::any_of(member(snapshot["resources"]["processes"], "items"), [](const Json& item) {
      return member(item, "name") == "night film" && member(item, "job") == "night film";
    });
  }));
  pool.folder().write("go", "");
  EXPECT_EQ(running.wait(), 0) << running.errors();
}

}  // namespace
}  // namespace blomers::test
