// The README's first command.
#include <gmock/gmock.h>

#include <algorithm>
#include <fstream>

#include "tests/support/folder.hpp"
#include "tests/support/process.hpp"

namespace blomers::test {
namespace {

/// Whether any process has `entry` in its environment, and so descends from one that was given it.
bool some_process_inherited(const std::string& entry) {
  return std::ranges::any_of(std::filesystem::directory_iterator("/proc"), [&](const auto& process) {
    std::ifstream environment(process.path() / "environ");
    for (std::string each; std::getline(environment, each, '\0');)
      if (each == entry) return true;
    return false;
  });
}

TEST(FirstRun, PlansAndRunsTheExampleAndLeavesNothingBehind) {
  const ScratchFolder scratch;
  const std::string marker = "TMPDIR=" + scratch.path().string();
  Process script({source_path("scripts/run")}, {.environment = {marker, "BIN=" + program_path("")}});
  EXPECT_TRUE(eventually([&] { return some_process_inherited(marker); }));

  ASSERT_EQ(script.wait(3 * patience), 0) << script.errors();
  for (const char* said : {"The schedule, read from 127.0.0.1:", "Part 3 is done", "All four parts are done"})
    EXPECT_THAT(script.output(), testing::HasSubstr(said));
  // A supervisor stays a little, in case its agent is only restarting.
  EXPECT_TRUE(eventually([&] { return !some_process_inherited(marker); }));
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
}

}  // namespace
}  // namespace blomers::test
