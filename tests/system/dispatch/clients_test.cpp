// Programs that use our DRMAA library or our Python client.
#include <gmock/gmock.h>

#include "core/json.hpp"
#include "core/text.hpp"
#include "tests/system/dispatch/test_pool.hpp"

namespace blomers::test {
namespace {

/// Runs a command where the pool's user would run blomers, with `variables` set.
Outcome run_as_user_of(const TestPool& pool, const Words& variables, const Words& command) {
  Words words = pool.command_line({});
  words.erase(std::ranges::find(words, program_path("blomers")), words.end());
  words.insert(words.end(),
               {"PYTHONDONTWRITEBYTECODE=1", "PYTHONPATH=" + source_path("cli/python"),
                "HOME=" + pool.folder().path().string(), "PATH=" + program_path("") + ":/usr/bin:/bin"});
  words.insert(words.end(), variables.begin(), variables.end());
  words.insert(words.end(), command.begin(), command.end());
  Process client(words);
  const int status = client.wait(4 * patience);
  return {status, client.output(), client.errors()};
}

Words python_tests(const std::string& file, const Words& classes = {}) {
  Words words{"python3", source_path("tests/system/clients/" + file)};
  words.insert(words.end(), classes.begin(), classes.end());
  return words;
}

Words our_drmaa_library(TestPool& pool) {
  return {"DRMAA_LIBRARY_PATH=" + program_path("../lib/libblomers-drmaa.so"),
          "BLOMERS_SERVER=" + pool.scheduler().socket()};
}

TEST(DrmaaClient, PassesOnGridEnginesLibrary) {
  const TestPool pool("drmaa");
  const Outcome outcome =
      run_as_user_of(pool, {"LD_PRELOAD=/usr/lib/gridengine-drmaa/lib/libdrmaa.so.1.0", "NATIVE=-shell no"},
                     python_tests("drmaa_client.py"));
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
}

TEST(DrmaaClient, PassesOnOurLibrary) {
  TestPool pool("local");
  const Outcome outcome = run_as_user_of(pool, our_drmaa_library(pool), python_tests("drmaa_client.py"));
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
}

TEST(DrmaaClient, SnakemakeRunsAWorkflow) {
  TestPool pool("local");
  pool.folder().write(
      "Snakefile",
      "rule all:\n  input: 'cores'\n"
      "rule count:\n  output: 'cores'\n  threads: 2\n  shell: 'echo $BLOMERS_CORES >{output}'\n");
  const Outcome outcome =
      run_as_user_of(pool, our_drmaa_library(pool),
                     {"CI=true", /* Snakemake then polls each second */ "snakemake", "--jobs", "2", "--drmaa",
                      " --cores {threads}", "--drmaa-log-dir", "logs"});
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(pool.lines("cores"), testing::ElementsAre("2"));
  EXPECT_THAT(run({"ls", pool.folder() / "logs"}).output, testing::HasSubstr(".sh.e1\n"));
}

TEST(DrmaaEngine, SaysWhyItsLibraryOrTheBatchSystemRefuses) {
  const TestPool pool("drmaa");
  const auto errors_with = [&](const std::string& option, const std::string& value) {
    const Outcome outcome = run(pool.dispatching({"run", option, value, "-c", "touch ran"}));
    EXPECT_NE(outcome.status, 0);
    return outcome.errors;
  };
  EXPECT_THAT(errors_with("--drmaa-native", "{default} -P absent"),
              testing::ContainsRegex("refused it: .*absent"));
  EXPECT_THAT(errors_with("--drmaa-native", "{host}"), testing::HasSubstr("only {node}"));
  EXPECT_THAT(errors_with("--drmaa-library", "/etc/hosts"), testing::HasSubstr("it is no DRMAA library"));
  EXPECT_FALSE(std::filesystem::exists(pool.folder() / "ran"));
}

TEST(DrmaaEngine, NoticesAJobThatWasRemovedFromTheQueue) {
  const TestPool pool("drmaa");
  Process runner(pool.dispatching({"run", "--drmaa-native", "{default} -h", "-c", "touch ran"}));
  runner.await_log("on hold");
  ASSERT_EQ(run({pool.engine_folder() / "enter", "qdel", "1"}).status, 0);
  EXPECT_EQ(runner.wait(), 1);
  EXPECT_THAT(runner.errors(), testing::HasSubstr("it was removed from the queue"));
}

TEST(PythonClient, WorksOverTheSocket) {
  TestPool pool("local");
  const Outcome outcome =
      run_as_user_of(pool, {"BLOMERS_SERVER=" + pool.scheduler().socket()}, python_tests("python_client.py"));
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
}

TEST(PythonClient, WorksOverTlsWithATokenOrACertificate) {
  TestPool pool("local");
  const Words questions = python_tests("python_client.py", {"Questions"});
  const std::string token(trim(pool.blomers({"tokens", "create", "ada", "--role", "submitter"}).output));
  const Outcome by_token = run_as_user_of(
      pool, {"BLOMERS_SERVER=" + pool.scheduler().address(), "BLOMERS_TOKEN=" + token}, questions);
  EXPECT_EQ(by_token.status, 0) << by_token.errors;

  const std::string join =
      pool.blomers({"invite", "--user", "bea", "--address", pool.scheduler().address()}).output;
  ASSERT_EQ(run_as_user_of(pool, {}, {"sh", "-c", join}).status, 0);
  const Outcome by_certificate = run_as_user_of(pool, {}, questions);
  EXPECT_EQ(by_certificate.status, 0) << by_certificate.errors;
  EXPECT_EQ(pool.scheduler().call("jobs.list").at("jobs").back().at("user"), "bea");
}

}  // namespace
}  // namespace blomers::test
