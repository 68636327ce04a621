// What is asked of, and read from, the kinds of site that the system tests' Slurm is not.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cstdint>

#include "core/error.hpp"
#include "dispatch/engines/slurm/batch_job.hpp"
#include "dispatch/engines/slurm/batch_request.hpp"

namespace blomers::dispatch {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

/// One node, n1, in each of the partitions, which are given by what scontrol shows after "PartitionName=".
SlurmCluster cluster_with(const std::vector<std::string>& partitions, const std::string& settings = "",
                          const std::string& state = "idle") {
  std::string text = settings + '\n';
  for (const std::string& partition : partitions) {
    text += fmt::format(
        "NodeName=n1 Partition={} CPUs=4 Memory=1000 State={} Reason=none\nPartitionName={} State=UP\n",
        partition.substr(0, partition.find(' ')), state, partition);
  }
  return parse_slurm_cluster(text);
}

Order order_on_n1() {
  return {.folder = "1-a", .nodes = {"n1"}};
}

/// The options after those that every job has.
std::string request(const Order& order, const SlurmCluster& cluster, const SlurmSettings& settings = {}) {
  const std::string line =
      fmt::format("{}", fmt::join(sbatch_command(order, SlurmOptions(settings), cluster), " "));
  constexpr std::string_view last_common = "--cpus-per-task=1";
  return line.substr(line.find(last_common) + last_common.size());
}

TEST(SlurmRequest, PrefersAPartitionThatIsOpenAndPreemptsNobody) {
  const SlurmCluster cluster =
      cluster_with({"staff AllowGroups=staff", "owners AllowAccounts=a,b", "high PriorityTier=9",
                    "spare MaxTime=01:00:00", "closed State=DOWN"});
  EXPECT_EQ(request(order_on_n1(), cluster), " --partition=spare");
  EXPECT_EQ(request(order_on_n1(), cluster, {.account = "b"}), " --partition=owners");
  EXPECT_EQ(request(order_on_n1(), cluster, {.partition = "closed,staff"}), " --partition=staff");
  EXPECT_EQ(request(order_on_n1(), cluster, {.others = {"--time=2:00:00"}}), " --partition=high");
}

TEST(SlurmRequest, NamesMemoryOnlyWhereTheDefaultIsTheWholeNode) {
  const std::string shared = "SelectTypeParameters = CR_CORE_MEMORY\n";
  const std::string partition = "all Default=YES";
  Order order = order_on_n1();
  EXPECT_EQ(request(order, cluster_with({partition}, shared + "DefMemPerNode = UNLIMITED")), " --mem=237M");
  EXPECT_EQ(request(order, cluster_with({partition}, shared + "DefMemPerCPU = 100")), "");
  EXPECT_EQ(request(order, cluster_with({partition + " DefMemPerCPU=100"}, shared)), "");
  EXPECT_EQ(request(order, cluster_with({partition}, "SelectTypeParameters = CR_CPU")), "");
  const SlurmSettings own{.others = {"--mem-per-cpu=5"}};
  EXPECT_EQ(request(order, cluster_with({partition}, shared), own), "");
  order.memory = mebibytes(64);
  EXPECT_EQ(request(order, {}, own), " --mem=64M");
  EXPECT_THAT(sbatch_command(order, SlurmOptions(own), {}),
              testing::Not(testing::Contains("--mem-per-cpu=5")));
}

TEST(SlurmRequest, AsksForGpusOnlyWhereSlurmHandsThemOut) {
  const SlurmCluster with =
      parse_slurm_cluster("NodeName=n1 Partition=p Gres=shard:8,gpu:a100:2(S:0,1) State=idle");
  const SlurmCluster without = parse_slurm_cluster("NodeName=n1 Partition=p Gres=(null) State=idle");
  Order order = order_on_n1();
  EXPECT_EQ(request(order, with), "");
  order.gpus = 2;
  order.execution.environment = {{"BLOMERS_GPUS", "0,1"}, {"CUDA_VISIBLE_DEVICES", "0,1"}};
  EXPECT_EQ(request(order, with), " --gres=gpu:2");
  EXPECT_EQ(request(order, with, {.others = {"--gres=tmp:5G,gpu:a100:1"}}), " --gres=gpu:a100:2,tmp:5G");
  EXPECT_EQ(request(order, without), "");
  EXPECT_EQ(order_for_script(order, with).execution.environment.size(), 0);
  EXPECT_EQ(order_for_script(order, without).execution.environment.size(), 2);
}

TEST(SlurmRequest, LeavesRoomForAWrongEstimate) {
  const SlurmCluster cluster = cluster_with({"all Default=YES DefaultTime=03:00:00 MaxTime=1-00:00:00"});
  Order order = order_on_n1();
  order.estimate = Seconds{1800};
  EXPECT_EQ(request(order, cluster), " --time-min=120");
  EXPECT_EQ(request(order, {}), "");
  order.earlier_tries = 1;
  EXPECT_EQ(request(order, cluster), " --time=240");
  order.earlier_tries = 5;
  EXPECT_EQ(request(order, cluster), " --time=1440");
}

TEST(SlurmRequest, AvoidsOnlyANodeThatIsOutOfService) {
  const auto obstacle = [](const std::string& state, const SlurmSettings& settings = {}) {
    const SlurmCluster cluster = cluster_with({"all"}, "PartitionName=other", state);
    return find_obstacle(order_on_n1(), SlurmOptions(settings), cluster).value_or(Status{});
  };
  for (const char* state : {"allocated", "mixed-", "reserved", "maint", "idle~", "planned", "completing"})
    EXPECT_FALSE(obstacle(state).ended()) << state;
  for (const char* state : {"down", "drained~", "draining", "failing", "idle*"})
    EXPECT_EQ(obstacle(state).outcome, Outcome::unreachable) << state;
  EXPECT_THAT(obstacle("idle", {.partition = "other"}).message, EndsWith("does not have n1"));
  EXPECT_FALSE(find_obstacle(order_on_n1(), SlurmOptions({}), {}));
}

TEST(SlurmOptions, RefusesWhatIsNotOneLongOption) {
  for (const char* word : {"-pdebug", "qos=a", "--", "--qos high", "--wrap=true"})
    EXPECT_THROW(SlurmOptions({.others = {word}}), InputError) << word;
}

TEST(SlurmJobs, TellsALimitOnOneJobFromALimitOnAll) {
  const auto in_vain = [](const std::string& reason) {
    return parse_batch_jobs("name|7|PENDING|all|1:00|" + reason + '\n').at("name").can_never_start();
  };
  for (const char* reason :
       {"PartitionTimeLimit", "QOSMaxWallDurationPerJobLimit", "AssocMaxMemPerNode", "InvalidQOS"})
    EXPECT_TRUE(in_vain(reason)) << reason;
  for (const char* reason : {"Priority", "QOSMaxJobsPerUserLimit", "AssocGrpCpuLimit", "JobHeldAdmin",
                             "ReqNodeNotAvail, UnavailableNodes:PerNode1"})
    EXPECT_FALSE(in_vain(reason)) << reason;
}

TEST(SlurmJobs, OfTwoWithOneNameTheLiveOneCounts) {
  const auto jobs = parse_batch_jobs(
      "a|1|COMPLETED|p|1:00|None\na|2|RUNNING|p|1:00|None\nb|3|TIMEOUT|p|1:00|TimeLimit\n"
      "b|4|COMPLETED|p|1:00|None\nnoise\n");
  EXPECT_EQ(jobs.at("a").id, "2");
  EXPECT_THAT(jobs.at("b").verdict().value_or(Status{}).message, HasSubstr("job 3 reached its limit"));
}

TEST(SlurmFailures, OnlyARefusalFailsTheTask) {
  EXPECT_EQ(classify_failure(1, "Unable to contact slurm controller (connect failure)"),
            SlurmFailure::try_later);
  EXPECT_EQ(classify_failure(1, "sbatch: error: QOSMaxSubmitJobPerUserLimit"), SlurmFailure::try_later);
  EXPECT_EQ(classify_failure(1, "Unable to contact slurm controller (receive failure)"),
            SlurmFailure::in_doubt);
  EXPECT_EQ(classify_failure(137, ""), SlurmFailure::in_doubt);
  EXPECT_EQ(classify_failure(1, "Invalid account or account/partition combination specified"),
            SlurmFailure::refused);
}

TEST(SlurmTime, IsReadInEachOfItsForms) {
  EXPECT_TRUE(rc::check([](std::uint8_t a, std::uint8_t b, std::uint8_t c, std::uint8_t d) {
    RC_PRE(a > 0);
    const auto seconds = [&](std::string_view form) {
      return parse_slurm_time(fmt::format(fmt::runtime(form), a, b, c, d)).value_or(Seconds{-1}).count();
    };
    RC_ASSERT(seconds("{}") == a * 60);
    RC_ASSERT(seconds("{}:{:02}") == a * 60 + b);
    RC_ASSERT(seconds("{}:{:02}:{:02}") == a * 3600 + b * 60 + c);
    RC_ASSERT(seconds("{}-{}") == a * 86400 + b * 3600);
    RC_ASSERT(seconds("{}-{}:{}:{}") == a * 86400 + b * 3600 + c * 60 + d);
  }));
  for (const char* text : {"", "0", "UNLIMITED", "NONE", "1:2:3:4", "1-2:3:4:5"})
    EXPECT_FALSE(parse_slurm_time(text));
}

}  // namespace
}  // namespace blomers::dispatch
