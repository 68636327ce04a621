// GPUs, quotas, caps and drains where tasks really start.
#include <fmt/core.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <cmath>

#include "planner/formats/pools/pools.hpp"
#include "scheduler/queue/methods/job_changes.hpp"
#include "tests/scheduler/logic/running_tasks.hpp"

namespace blomers::service {
namespace {

class Limited : public RunningTasks {
 protected:
  void set_pool(const std::string& elements) {
    const auto file =
        std::make_shared<const model::PoolFile>(formats::read_pool("<pool>" + elements + "</pool>", "pool"));
    parts_->pool.set_file(file);
    jobs().limits().configure(settings_, file->quotas);
  }

  /// Each of `items` is laid over an idle GPU of 24 GiB.
  void report_gpus(const std::vector<Json>& items, const std::string& status = "ok") {
    nodes::NodeRegistry& registry = parts_->pool.registry();
    registry.agent_up("n1:7470", "", {{"n1", "n1", "", {"cpu", "gpu"}}});
    registry.apply_report("n1:7470", "n1", "cpu", {{"status", "ok"}, {"count", 8}, {"used", 0}}, time_.utc());
    Json report{{"status", status}};
    for (const Json& item : items) {
      Json gpu{{"status", "ok"},
               {"vendor", "nvidia"},
               {"id", std::to_string(report["items"].size())},
               {"total_bytes", gibibytes(24).count},
               {"available_bytes", gibibytes(24).count},
               {"used", 0}};
      if (item.is_object()) gpu.update(item);
      report["items"].push_back(gpu);
    }
    registry.apply_report("n1:7470", "n1", "gpu", report, time_.utc());
  }

  /// All that come within a second.
  std::vector<orders::Order> orders_to(Attached& dispatcher) {
    time_.run_for(1s);
    std::vector<orders::Order> taken;
    while (!dispatcher.received.orders.empty()) taken.push_back(next_order(dispatcher));
    return taken;
  }

  static std::string variable(const orders::Order& order, const std::string& name = "CUDA_VISIBLE_DEVICES") {
    std::string value = "unset";
    for (const model::Variable& each : order.execution.environment)
      value = each.name == name ? each.value : value;
    return value;
  }

  static std::vector<std::string> gpus_in(const std::vector<orders::Order>& given) {
    std::vector<std::string> lists(given.size());
    std::ranges::transform(given, lists.begin(), [](const orders::Order& order) { return variable(order); });
    return lists;
  }

  std::string refusal_of(const std::string& xml, const std::string& user = "ann") {
    return await(start_submit(xml, user)).error;
  }

  Json listed(const char* pointer) {
    return parse_json(parts_->pool.listing({}).text())
        .at("nodes")
        .at(0)
        .value(Json::json_pointer(pointer), Json());
  }

  LimitSettings settings_;
};

TEST_F(Limited, EachTaskKeepsItsOwnDeclaredGpusThroughARestart) {
  const std::string pool = "<node name='n1' cores='8'><resource name='gpu' amount='3'/></node>";
  set_pool(pool);
  Attached& before = attach();
  submit_command("pair", "gpus='2' estimate='1h'", "priority='1'");
  submit_command("single", "gpus='1' count='3' estimate='1h'");
  const std::vector<orders::Order> first = orders_to(before);
  ASSERT_THAT(gpus_in(first), ElementsAre("0,1", "2"));
  EXPECT_EQ(variable(first[1], "ROCR_VISIBLE_DEVICES"), "2");
  EXPECT_EQ(variable(first[1], "HIP_VISIBLE_DEVICES"), "0");
  EXPECT_EQ(
      listed("/held"),
      parse_json(
          R"({"tasks": 2, "cores": 2, "memory_bytes": 0, "disk_bytes": 0, "gpus": 3, "gpu_ids": ["0", "1", "2"]})"));

  crash_and_restart();
  set_pool(pool);
  Attached& after = attach();
  const std::vector<orders::Order> repeated = orders_to(after);
  ASSERT_THAT(gpus_in(repeated), ElementsAre("0,1", "2"));
  report(repeated[1], exited(0));
  EXPECT_THAT(gpus_in(orders_to(after)), ElementsAre("2"));
}

TEST_F(Limited, SmallTasksFillOneGpuAndLeaveTheOtherWhole) {
  report_gpus({Json(), Json()});
  Attached& dispatcher = attach();
  submit_command("small", "gpu-memory='8GiB' gpu-shared='true' count='3' estimate='1h'");
  EXPECT_THAT(gpus_in(orders_to(dispatcher)), ElementsAre("0", "0", "0"));
  submit_command("whole", "gpus='1' estimate='1h'");
  const std::vector<orders::Order> whole = orders_to(dispatcher);
  ASSERT_THAT(gpus_in(whole), ElementsAre("1"));
  EXPECT_EQ(variable(whole[0], "ROCR_VISIBLE_DEVICES"), "unset");
  submit_command("late", "gpu-memory='1GiB' gpu-shared='true' estimate='1h'");
  EXPECT_THAT(orders_to(dispatcher), IsEmpty());
  report(whole[0], exited(0));
  EXPECT_THAT(gpus_in(orders_to(dispatcher)), ElementsAre("1"));
}

TEST_F(Limited, AGpuThatOthersUseOrThatHasFailedIsNotOffered) {
  const Json busy{{"used", 0.9}};
  report_gpus({busy, Json{{"other_processes", 1}}, Json{{"available_bytes", 0}}, Json{{"status", "failed"}},
               Json{{"used", 0.1}}});
  Attached& dispatcher = attach();
  submit_command("a", "gpus='1' count='9' estimate='1h'");
  EXPECT_THAT(gpus_in(orders_to(dispatcher)), ElementsAre("4"));
  report_gpus({Json(), busy, busy, busy, busy});
  EXPECT_THAT(orders_to(dispatcher), IsEmpty());
  EXPECT_EQ(listed("/offered/gpus"), 1) << "our own task's load is not others'";
  time_.run_for(15s);
  report_gpus({Json(), busy, busy, busy, busy});
  EXPECT_THAT(gpus_in(orders_to(dispatcher)), ElementsAre("0"));
  report_gpus({}, "failed");
  EXPECT_EQ(listed("/offered/gpus"), 0);
}

TEST_F(Limited, NoNewTaskGetsAGpuToWhichOthersHaveCome) {
  report_gpus({Json(), Json()});
  Attached& dispatcher = attach();
  submit_command("a", "gpus='1' count='4' estimate='1h'");
  const std::vector<orders::Order> first = orders_to(dispatcher);
  report_gpus(
      {Json{{"task_processes", 1}, {"other_processes", 1}}, Json{{"task_processes", 1}, {"used", 1}}});
  time_.run_for(1s);
  report(first.at(0), exited(0));
  EXPECT_THAT(orders_to(dispatcher), IsEmpty());
  report(first.at(1), exited(0));
  EXPECT_THAT(gpus_in(orders_to(dispatcher)), ElementsAre("1"));
}

TEST_F(Limited, AnIntegratedGpuIsNotOfferedAndAReservationKeepsItsOwn) {
  report_gpus({Json{{"vendor", "intel"}, {"integrated", true}}});
  EXPECT_EQ(listed("/offered/gpus"), 0);
  report_gpus({Json{{"vendor", "intel"}, {"integrated", true}}, Json{{"vendor", "amd"}, {"id", "0"}}});
  submit("<job name='r'><task name='t' gpus='1' estimate='1m'/></job>");
  time_.run_for(1s);
  Attached& dispatcher = attach();
  submit_command("a", "gpu-memory='1GiB' gpu-shared='true'");
  EXPECT_NEAR(wait_for_order(dispatcher).count(), 59, 1);
  EXPECT_EQ(variable(next_order(dispatcher), "ROCR_VISIBLE_DEVICES"), "0");
}

TEST_F(Limited, TasksThatAskForNoGpuSeeNoneIfTheSiteSaysSo) {
  Attached& dispatcher = attach();
  execution().set_hides_gpus(true);
  submit_command("no GPU here");
  EXPECT_THAT(gpus_in(orders_to(dispatcher)), ElementsAre("unset"));
  report_gpus({Json()});
  submit_command("hidden");
  EXPECT_THAT(gpus_in(orders_to(dispatcher)), ElementsAre(""));
  execution().set_hides_gpus(false);
  submit_command("shown");
  EXPECT_THAT(gpus_in(orders_to(dispatcher)), ElementsAre("unset"));
}

TEST_F(Limited, AQuotaAndALimitHoldWhenTasksEndEarlyOrOverrun) {
  report_node("n1", 4);
  report_node("n2", 4);
  set_pool("<quota user='ann' cores='3'/>");
  Attached& anns = attach();
  Attached& bobs = attach({.user = "bob"});
  submit_command("quota", "count='20' estimate='10s'");
  submit_command("limit", "count='20' estimate='10s'", "max-running='2'", "bob");
  std::vector<orders::Order> of_ann = orders_to(anns);
  std::vector<orders::Order> of_bob = orders_to(bobs);
  for (std::size_t ended = 0; ended < 6; ++ended) {
    ASSERT_EQ(of_ann.size(), ended + 3);
    ASSERT_EQ(of_bob.size(), ended + 2);
    time_.run_for(ended % 2 == 0 ? 0s : 30s);
    report(of_ann[ended], exited(0));
    report(of_bob[ended], exited(0), "bob");
    std::ranges::move(orders_to(anns), std::back_inserter(of_ann));
    std::ranges::move(orders_to(bobs), std::back_inserter(of_bob));
  }
}

TEST_F(Limited, AQuotaGoesToTheMoreUrgentJobOnWhicheverNode) {
  report_node("n2");
  set_pool("<quota user='ann' cores='1'/>");
  Attached& dispatcher = attach();
  const auto on = [](const char* node, int priority) {
    return fmt::format(
        "<job name='{0}' priority='{1}'><task name='t' count='3' estimate='1h' command='true'><needs "
        "node='{0}'/></task></job>",
        node, priority);
  };
  submit("<jobs>" + on("n1", 0) + on("n2", 5) + "</jobs>");
  std::string order_of_nodes;
  for (int task = 0; task < 6; ++task) {
    const orders::Order order = orders_to(dispatcher).at(0);
    order_of_nodes += order.nodes.front();
    report(order, exited(0));
  }
  EXPECT_EQ(order_of_nodes, "n2n2n2n1n1n1");
}

TEST_F(Limited, AGroupThatListsNoMembersIsTheSystems) {
  const std::string user = ::getpwuid(::getuid())->pw_name;
  const std::string group = ::getgrgid(::getpwuid(::getuid())->pw_gid)->gr_name;
  report_node("n1", 4);
  set_pool(fmt::format("<quota group='{}' cores='1' queued='3'/>", group));
  Attached& dispatcher = attach({.user = user});
  submit_command("a", "count='3'", "", user);
  EXPECT_EQ(orders_to(dispatcher).size(), 1);
  EXPECT_THAT(refusal_of(reservation("b", "1m"), user), HasSubstr("the quota of the group " + group));
  EXPECT_EQ(refusal_of(reservation("b", "1m"), "no such user"), "");
}

TEST_F(Limited, QueuedTasksAreCountedAlsoWithinOneCommit) {
  set_pool("<quota user='*' queued='2'/>");
  submit(reservation("a", "10s"), "ann", "key");
  const auto second = start_submit(reservation("b", "10s"));
  const auto third = start_submit(reservation("c", "10s"));
  EXPECT_EQ(await(second).error, "");
  EXPECT_EQ(await(third).error,
            "the quota of the user ann allows 2 tasks in the queue, and this would add 1 to the 2 there");
  submit(reservation("a", "10s"), "ann", "key");
  submit(reservation("c", "10s"), "bob");
  time_.run_for(25s);
  submit(reservation("c", "10s"));
}

TEST_F(Limited, CapsOfARoleRefuseWhatIsPastThem) {
  submit(reservation("free", "1s", "priority='1000000'"), "bob");
  settings_.submitter = {.priority = 10, .guaranteed = false, .reserved_time = 1h};
  set_pool("");
  EXPECT_THAT(refusal_of(reservation("a", "1m", "priority='11'")),
              HasSubstr("the role submitter at most 10"));
  EXPECT_THAT(refusal_of(reservation("a", "1m", "class='guaranteed' deadline='+1h'")),
              HasSubstr("does not allow"));
  const queue::JobId id = submit(reservation("a", "40m", "priority='10'"));
  EXPECT_THAT(request(&PersistentQueue::modify, id, [](model::Job& job) { job.priority = 11; }),
              HasSubstr("at most 10"));
  EXPECT_EQ(request(&PersistentQueue::modify, id,
                    [](model::Job& job) {
                      apply_modification(job, {{"set", {{"priority", 9}}}}, {});
                    }),
            "");
  EXPECT_THAT(refusal_of(reservation("b", "21m")), HasSubstr("was a command forgotten?"));
  submit_command("c", "estimate='100h'");
  const model::Job urgent{.name = "d", .user = "root", .priority = 11};
  EXPECT_NO_THROW(std::ignore =
                      jobs().limits().admit({"root", wire::Role::admin}, {{&urgent, 0}}, jobs().queue()));
}

TEST_F(Limited, AChangeToOnePartOfANeedOfGpusLeavesTheOthers) {
  model::Job job = read_jobs("<job name='j'><task name='t' gpus='1' gpu-model='A100'/></job>")[0].job;
  apply_modification(job, {{"set_tasks", {{"gpus", "2"}}}}, time_.utc());
  apply_modification(job, {{"set_tasks", {{"gpu-memory", "1GiB"}}}}, time_.utc());
  EXPECT_EQ(job.tasks[0].needs.at(0).amount, 2);
  EXPECT_EQ(job.tasks[0].needs.at(0).gpu, (model::GpuFilter{gibibytes(1), {"A100"}}));
  apply_modification(job, {{"set_tasks", {{"gpus", nullptr}}}}, time_.utc());
  EXPECT_THAT(job.tasks[0].needs, IsEmpty());
}

TEST_F(Limited, AReservationThatLooksLikeASlipEarnsAWarning) {
  const auto warning = [&](const std::string& tasks) {
    return reservation_warning(read_jobs("<job name='j'>" + tasks + "</job>")[0].job, 16).value_or("");
  };
  EXPECT_EQ(warning("<task name='t' estimate='8h' cores='2'/>"), "");
  EXPECT_EQ(warning("<task name='t' command='true'/><task name='join' estimate='0s'/>"), "");
  EXPECT_THAT(warning("<task name='t' estimate='1h' count='16'/>"), HasSubstr("half of the pool"));
  EXPECT_THAT(warning("<task name='t'/>"), HasSubstr("no estimate"));
  EXPECT_THAT(warning("<task name='t' estimate='1s' retries='2'/>"), HasSubstr("only a command uses"));
  EXPECT_THAT(warning("<task name='t' command='true'/><task name='u' estimate='1s'/>"),
              HasSubstr("task \"u\""));
}

TEST_F(Limited, NoTaskStartsEarlyIntoADrainAndTheDrainIsStored) {
  Attached& dispatcher = attach();
  const db::DrainRow drain{from_unix_seconds(std::round(unix_seconds(time_.utc())) + 100), time_.utc() + 300s,
                           "new disks"};
  parts_->pool.registry().set_drains("n1", {drain});
  submit_command("short", "estimate='90s'", "priority='1'");
  submit_command("long", "estimate='150s'");
  report(orders_to(dispatcher).at(0), exited(0));
  time_.run_for(150s);
  parts_->pool.follow_drains();
  EXPECT_EQ(listed("/status"), "drained");
  EXPECT_EQ(listed("/drains/0/reason"), "new disks");
  EXPECT_NEAR(wait_for_order(dispatcher).count(), 149, 1);

  crash_and_restart();
  EXPECT_EQ(parts_->pool.registry().find("n1")->drains.at(0).from, drain.from);
  time_.run_for(1s);
  parts_->pool.follow_drains();
  EXPECT_EQ(listed("/status"), "ok");
  EXPECT_EQ(listed("/drains"), nullptr);
}

}  // namespace
}  // namespace blomers::service
