// Large questions and answers: pages, filters, and job files that are larger than a message.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/json.hpp"
#include "core/text.hpp"
#include "db/scheduler/schema.hpp"
#include "tests/support/services/services.hpp"
#include "wire/client.hpp"

namespace blomers::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Words members_named(const Json& list, const char* key) {
  Words values;
  for (const Json& each : list) values.push_back(each.at(key));
  return values;
}

class Paging : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(scheduler.node_becomes("n1", "ok")); }

  Outcome submit(const std::string& jobs) const {
    return scheduler.blomers({"submit", scheduler.folder().write("jobs.xml", "<jobs>" + jobs + "</jobs>")});
  }
  Json get(Json params) const {
    params["job"] = "a";
    return scheduler.call("jobs.get", params);
  }

  RunningAgent agent{"n1", 1};
  RunningScheduler scheduler{{"--agent", agent.address()}};
};

TEST_F(Paging, PagesOfJobsAddUpToTheWholeList) {
  std::string jobs;
  for (int i = 0; i < 1500; ++i)
    jobs += fmt::format("<job name='j{}' hold='true'><task name='t' estimate='1m'/></job>", i);
  ASSERT_EQ(submit(jobs).status, 0);
  for (const char* name : {"j0", "j1", "j2"}) scheduler.call("jobs.cancel", {{"job", name}});
  const Json whole = scheduler.call("jobs.list", {{"finished", 0}});
  ASSERT_EQ(whole["jobs"].size(), 1497);
  EXPECT_FALSE(whole.contains("more"));

  Json paged = Json::array();
  for (bool more = true; more;) {
    const Json page = scheduler.call(
        "jobs.list",
        {{"finished", 0}, {"limit", 499}, {"after", paged.empty() ? Json(0) : paged.back()["id"]}});
    EXPECT_EQ(page["unfinished"], 1497);
    ASSERT_EQ(page["jobs"].size(), 499);
    paged.insert(paged.end(), page["jobs"].begin(), page["jobs"].end());
    more = page.value("more", false);
  }
  EXPECT_EQ(paged, whole["jobs"]);

  const Json last = scheduler.call("jobs.list", {{"finished", 1}, {"limit", 0}})["jobs"];
  EXPECT_THAT(members_named(last, "name"), ElementsAre("j2"));
  const Json earlier =
      scheduler.call("jobs.list", {{"limit", 0}, {"ended_before", last[0]["ended"]}})["jobs"];
  EXPECT_THAT(members_named(earlier, "name"), ElementsAre("j0", "j1"));
  EXPECT_EQ(scheduler.call("jobs.status", {{"since", 0}})["jobs"].size(), 1500);
}

TEST_F(Paging, TheTableOfJobsHasEveryPage) {
  std::string jobs;
  for (int i = 0; i < 5010; ++i)
    jobs += fmt::format("<job name='j{}' hold='true'><task name='t' estimate='1m'/></job>", i);
  ASSERT_EQ(submit(jobs).status, 0);
  scheduler.call("jobs.cancel", {{"job", "j7"}});
  const std::string table = scheduler.blomers({"jobs"}).output;
  EXPECT_EQ(split(table, "\n").size(), 1 + 5010);
  EXPECT_THAT(table, HasSubstr("j5009"));
}

TEST_F(Paging, FinishedJobsThatEndedAtTheSameTimeAreEachOnOnePage) {
  ASSERT_EQ(submit("<job name='first' hold='true'><task name='t'/></job>").status, 0);
  scheduler.call("jobs.cancel", {{"job", "first"}});
  scheduler.kill();
  db::Database(std::filesystem::path(scheduler.state_dir()) / db::scheduler_file_name, db::scheduler_schema(),
               db::Durability::checkpoints)
      .execute(R"sql(
        WITH RECURSIVE numbers(n) AS (VALUES (2) UNION SELECT n + 1 FROM numbers WHERE n < 4500)
        INSERT INTO jobs (name, user, priority, tasks, submitted, ended, outcome, definition)
        SELECT 'j' || n, user, priority, tasks, submitted, ended, outcome, definition FROM numbers, jobs)sql");
  scheduler.start();
  const std::string table = scheduler.blomers({"jobs", "--finished", "4400"}).output;
  const std::vector<std::string_view> lines = split(table, "\n");
  ASSERT_EQ(lines.size(), 1 + 4400);
  for (std::size_t i = 1; i < lines.size(); ++i)
    ASSERT_EQ(split(lines[i]).at(1), fmt::format("j{}", 100 + i));
  EXPECT_EQ(split(scheduler.blomers({"jobs", "--finished", "9000"}).output, "\n").size(), 1 + 4500);
}

TEST_F(Paging, ABriefEntryIsPartOfTheWholeOne) {
  ASSERT_EQ(submit("<job name='a' hold='true'><task name='t' estimate='1m'/></job>").status, 0);
  Json whole = scheduler.call("jobs.list")["jobs"][0];
  for (const char* left_out : {"priority", "submitted", "running", "done", "failed", "skipped", "unplaced"})
    EXPECT_EQ(whole.erase(left_out), 1) << left_out;
  EXPECT_EQ(scheduler.call("jobs.list", {{"brief", true}})["jobs"][0], whole);
}

TEST_F(Paging, OnlyTheFirstBriefPageCountsTheQueue) {
  for (const char* name : {"a", "b"})
    ASSERT_EQ(submit(fmt::format("<job name='{}'><task name='t' estimate='1h'/></job>", name)).status, 0);
  EXPECT_EQ(scheduler.call("jobs.list", {{"brief", true}, {"limit", 1}})["unfinished"], 2);
  const Json later = scheduler.call("jobs.list", {{"brief", true}, {"after", 1}});
  EXPECT_EQ(later["jobs"][0]["name"], "b");
  EXPECT_FALSE(later.contains("unfinished"));
  EXPECT_EQ(scheduler.call("jobs.list", {{"after", 1}})["unfinished"], 2);
}

TEST_F(Paging, AJobsAttemptsAreFilteredAndPaged) {
  const std::string file = scheduler.folder().write("a.xml", R"(<jobs><job name="a">
    <task name="t" count="3"><command>echo copy $BLOMERS_INDEX</command></task>
    <task name="t2" after="t"><env name="X" value="y"/><command>exit 3</command></task></job></jobs>)");
  ASSERT_EQ(
      scheduler.blomers({"run", "--engine", "local", "--spool", scheduler.folder() / "spool", file}).status,
      1);
  const Words all = members_named(get(Json::object())["attempts"], "task");
  ASSERT_EQ(all.size(), 4);

  const Json sweep = get({{"task", "t"}});
  EXPECT_EQ(members_named(sweep["attempts"], "task"), Words(all.begin(), all.begin() + 3));
  EXPECT_EQ(sweep["runs"].size(), 3);
  EXPECT_THAT(members_named(sweep["definition"]["tasks"], "name"), ElementsAre("t"));
  EXPECT_THAT(members_named(get({{"task", "t[1]"}})["runs"], "task"), ElementsAre("t[1]"));
  EXPECT_EQ(get({{"task", "t2"}})["definition"]["tasks"][0], get(Json::object())["definition"]["tasks"][1]);
  EXPECT_THAT(members_named(get({{"failed", true}})["attempts"], "task"), ElementsAre("t2"));

  const Json first = get({{"only_attempts_after", 0}, {"limit", 3}});
  EXPECT_TRUE(first.value("more", false));
  const Json rest = get({{"only_attempts_after", first["attempts"][2]["attempt"]}, {"limit", 1}});
  EXPECT_THAT(members_named(rest["attempts"], "task"), ElementsAre("t2"));
  EXPECT_FALSE(rest.contains("more") || rest.contains("definition") || rest.contains("runs"));
  EXPECT_THAT(members_named(get({{"limit", 2}, {"latest", true}})["attempts"], "task"),
              ElementsAre(all[2], "t2"));

  EXPECT_EQ(scheduler.blomers({"logs", "a", "t[1]"}).output, "copy 1\n");
  EXPECT_THAT(scheduler.blomers({"logs", "a", "t3"}).errors, HasSubstr("has no task"));
}

TEST_F(Paging, AJobFileMayBeLargerThanAMessageButNotThanItsLimit) {
  const std::string comment = "<!-- " + std::string(33 << 20, 'x') + " -->";
  std::string name;  // so that some part would end within a character
  while (name.size() < 900) name += "€";
  std::string tasks;
  for (int i = 0; i < 1000; ++i) tasks += fmt::format("<task name='{}{}' estimate='1m'/>", name, i);
  const Outcome accepted = submit("<job name='a' hold='true'>" + tasks + "</job>" + comment);
  ASSERT_EQ(accepted.status, 0) << accepted.errors;
  const Json stored = get(Json::object())["definition"]["tasks"];
  for (int i = 0; i < 1000; ++i) ASSERT_EQ(stored.at(i)["name"], name + std::to_string(i));

  const std::string huge = scheduler.folder().write("huge.xml", "<jobs>");
  std::filesystem::resize_file(huge, (256 << 20) + 1);
  const Outcome refused = scheduler.blomers({"submit", huge});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.errors, HasSubstr("larger than the limit of 256"));
}

TEST_F(Paging, ARequestInPartsHasOnlyItsOwnPartsAndItsCallersRole) {
  const std::string token = scheduler.call("tokens.create", {{"user", "sue"}})["token"];
  wire::Client sue(scheduler.socket());
  sue.call("auth", {{"token", token}});
  wire::Client other(scheduler.socket());
  sue.call("request.append", {{"text", R"({"user":)"}});
  EXPECT_THROW(other.call("request.run", {{"method", "jobs.list"}}), InputError);
  sue.call("request.append", {{"text", R"("eve"})"}});
  EXPECT_THAT(
      [&] {
        sue.call("request.run", {{"method", "tokens.create"}});
      },
      testing::Throws<wire::RpcError>(testing::Property(&wire::RpcError::fault, wire::Fault::forbidden)));
  sue.call("request.append", {{"text", "{"}});
  EXPECT_THROW(sue.call("request.run", {{"method", "jobs.list"}}), InputError);
}

}  // namespace
}  // namespace blomers::test
