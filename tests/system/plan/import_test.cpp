// Files of other systems, run to their end by blomers run.
#include <gmock/gmock.h>

#include <filesystem>

#include "tests/support/folder.hpp"
#include "tests/support/process.hpp"

namespace blomers {
namespace {

test::Outcome run_file_in(const test::ScratchFolder& folder, const std::string& file) {
  return test::run({"env", "--chdir", folder.path(), test::program_path("blomers"), "run", file},
                   {{"BLOMERS_SERVER=", "BLOMERS_TOKEN=", "XDG_STATE_HOME=" + folder / "state",
                     "XDG_CONFIG_HOME=" + folder / "config"}});
}

TEST(RunForeign, TheExamplesOfDagmanAndJsdlLeaveTheirResults) {
  const test::ScratchFolder folder;
  std::filesystem::copy(test::source_path("examples/foreign"), folder / "work");
  const test::Outcome dag = run_file_in(folder, "work/words.dag");
  ASSERT_EQ(dag.status, 0) << dag.errors;
  EXPECT_EQ(std::stoi(folder.read("work/total.count")),
            std::stoi(folder.read("work/first.count")) + std::stoi(folder.read("work/second.count")));
  const test::Outcome jsdl = run_file_in(folder, "work/sort.jsdl");
  ASSERT_EQ(jsdl.status, 0) << jsdl.errors;
  EXPECT_THAT(folder.read("sorted.txt"), testing::HasSubstr("root:"));
  EXPECT_FALSE(std::filesystem::exists(folder / "groups.txt"));
}

TEST(RunForeign, ADagsRetriesScriptsAndFinalNodeBehaveAsInDagman) {
  const test::ScratchFolder folder;
  folder.write("node.sub", "shell = echo $(JOB) $(RETRY) $(FAILED_COUNT) >>trail; $(check)\nqueue\n");
  folder.write("note", "echo \"$@\" >>trail");
  folder.write("all.dag", R"(JOB flaky node.sub
      VARS flaky check="test $(RETRY) = 1"
      RETRY flaky 5
      JOB forgiven node.sub
      VARS forgiven check="exit 3"
      SCRIPT POST forgiven /bin/sh note post $RETURN
      JOB broken node.sub
      VARS broken check="exit 7"
      RETRY broken 5 UNLESS-EXIT 7
      JOB never node.sub
      FINAL last node.sub
      PARENT flaky CHILD forgiven
      PARENT forgiven CHILD broken
      PARENT broken CHILD never)");
  const test::Outcome outcome = run_file_in(folder, "all.dag");
  EXPECT_EQ(outcome.status, 1) << outcome.errors;
  EXPECT_EQ(folder.read("trail"), "flaky 0 0\nflaky 1 0\nforgiven 0 0\npost 3\nbroken 0 0\nlast 0 1\n");
}

}  // namespace
}  // namespace blomers
