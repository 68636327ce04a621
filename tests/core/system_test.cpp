#include "core/process/system.hpp"

#include <gtest/gtest.h>

namespace blomers {
namespace {

ProgramResult run_script(const std::string& script, Seconds time_limit = Seconds{60}) {
  return run_program("sh", {"-c", script}, time_limit, kibibytes(64));
}

TEST(Program, GivesItsOutputHoweverManyErrorsItPrints) {
  const ProgramResult result = run_script("head -c 200000 /dev/zero >&2; echo out");
  EXPECT_EQ(result.status, ProgramResult::Status::succeeded);
  EXPECT_EQ(result.output, "out\n");
}

TEST(Program, FailsByItsStatusASignalOrALimit) {
  for (const char* script : {"exit 1", "kill -KILL $$", "exec yes"})
    EXPECT_EQ(run_script(script).status, ProgramResult::Status::failed) << script;
  EXPECT_EQ(run_script("exec sleep 1000", Seconds{0.1}).status, ProgramResult::Status::failed);
  EXPECT_EQ(run_program("blomers-no-such-program", {}, Seconds{60}, kibibytes(1)).status,
            ProgramResult::Status::not_installed);
}

}  // namespace
}  // namespace blomers
