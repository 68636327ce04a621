// Orders say what a job file meant, and reach a shell unchanged.
#include <gmock/gmock.h>

#include "core/json.hpp"
#include "core/random.hpp"
#include "dispatch/supervisor/shell/script.hpp"
#include "planner/formats/jobs.hpp"
#include "protocol/orders/json.hpp"
#include "protocol/orders/order_list.hpp"
#include "tests/support/process.hpp"

namespace blomers::orders {
namespace {

TEST(Order, HasItsCopysValuesInItsEnvironmentAndPathsOnBothSidesOfTheWire) {
  const model::Job job = formats::read_jobs(R"(<job name="j"><task name="t" time-limit="1m">
    <sweep name="A" values="x ${B}"/><sweep name="B" range="1..3"/><reads file="${A}/${B}/${C}"/>
    <command>true</command></task></job>)",
                                            "test", {})
                             .front();
  Order sent{.folder = job_folder(1, {}), .task = "t[4]", .nodes = {"n1", "n2"}};
  fill_order(sent, job, job.tasks[0]);
  const Order got = order_from_json(order_to_json(sent));
  EXPECT_EQ(got.execution, sent.execution);
  EXPECT_EQ(got.execution.reads.at(0).path, "${B}/2/${C}");
  EXPECT_THAT(got.execution.environment,
              testing::IsSupersetOf<model::Variable>(
                  {{"BLOMERS_INDEX", "4"}, {"BLOMERS_NODES", "n1 n2"}, {"B", "2"}}));
  sent.folder = "../1-0";
  EXPECT_ANY_THROW(order_from_json(order_to_json(sent)));
}

TEST(Order, ExpandsThePatternsOfItsFilesOnce) {
  const model::Job job = formats::read_jobs(R"(<job name="%j" user="ann"><task name="t" indices="5"
    stdout="%x/%t-%4j.%2a-%N-%u-%%a-{A}-${A}-{B}-%q%" command="true"><sweep name="A" values="%u"/></task></job>)",
                                            "test", {})
                             .front();
  Order order{.job = 12, .task = "t[5]", .nodes = {"n1"}};
  fill_order(order, job, job.tasks[0]);
  EXPECT_EQ(order.execution.output, "%j/t-0012.05-n1-ann-%a-%u-%u-{B}-%q%");
}

TEST(OrderList, HasAJobsScriptAndEnvironmentOnce) {
  const model::Job job = formats::read_jobs(R"(<job name="j"><env name="SHARED" value="1"/>
    <task name="t" count="3" script="the script"/></job>)",
                                            "test", {})
                             .front();
  std::vector<Order> sent;
  for (const auto& [id, task] : {std::pair{1, "t[0]"}, {2, "t[0]"}, {1, "t[1]"}, {1, "t[2]"}})
    fill_order(
        sent.emplace_back(Order{.job = id, .folder = job_folder(id, {}), .task = task, .nodes = {"n1"}}), job,
        job.tasks[0]);
  const Json list = order_list_to_json(sent, true);
  EXPECT_THAT(dump_json(list[3]), testing::Not(testing::ContainsRegex("SHARED|the script")));
  EXPECT_EQ(order_list_to_json(order_list_from_json(list), false), order_list_to_json(sent, false));
}

TEST(StatusLine, ReadsBackAndRefusesAPartOfOne) {
  const Status status{Outcome::exited, from_unix_seconds(5), Seconds{1.5}, std::nullopt, Bytes{7}, 3,
                      "two words"};
  EXPECT_EQ(status_to_json(parse_status_line(status_line(status)).value()), status_to_json(status));
  for (const char* line : {"", "exited 1 2", "gone - - - - -", "exited - - - - 256", "exited - -1 - - 0"})
    EXPECT_FALSE(parse_status_line(line)) << line;
}

TEST(StatusLine, CarriesAPause) {
  const Status status{
      .started = from_unix_seconds(5), .real = Seconds{1.5}, .paused = Seconds{2}, .frozen = true};
  EXPECT_EQ(status_to_json(parse_status_line(status_line(status)).value()), status_to_json(status));
  EXPECT_EQ(status_from_json(status_to_json(status)).paused, Seconds{2});
  for (const char* line : {"paused - 1+ - - -", "paused - 1+-2 - - -", "paused - +2 - - -"})
    EXPECT_FALSE(parse_status_line(line)) << line;
}

TEST(ShellWord, StandsForAnyBytes) {
  Random random(1);
  std::vector<std::string> words(300);
  std::string expected;
  for (std::string& word : words) {
    while (random.unit() < 0.9)
      word += static_cast<char>(1 + random.unit() * (random.unit() < 0.8 ? 63 : 126));
    expected += word + '|';
  }
  EXPECT_EQ(test::run({"sh"}, {.input = "printf '%s|' " + dispatch::shell_words(words)}).output, expected);
}

}  // namespace
}  // namespace blomers::orders
