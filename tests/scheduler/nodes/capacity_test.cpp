#include "scheduler/nodes/capacity.hpp"

#include <gtest/gtest.h>

#include "core/json.hpp"

namespace blomers::nodes {
namespace {

Measurements machine_with_load(double cores, double mean, double latest) {
  Measurements measurements;
  measurements.cpu = {.status = "ok", .count = cores, .used = latest, .recent = Recent{.mean = mean}};
  return measurements;
}

int free_cores(const Measurements& measurements, const OwnUse& own = {}) {
  const Capacity capacity = estimate_capacity(measurements, own).value();
  return capacity.total.cores - capacity.used_by_others().cores;
}

TEST(NodeCapacity, BackgroundLoadCostsNoCore) {
  for (const int cores : {1, 4, 64}) {
    const Measurements measurements = machine_with_load(cores, 0.04, 0.04);
    EXPECT_EQ(free_cores(measurements), cores);
    EXPECT_EQ(estimate_capacity(measurements, {})->speed_factor(), 1);
  }
}

TEST(DevicesDisk, IsItsLargestOutsideMemoryHoweverFull) {
  const auto disk_among = [](std::initializer_list<std::pair<const char*, int>> mounts) {
    Json report{{"status", "ok"}};
    for (const auto& [name, total] : mounts) {
      report["items"].push_back({{"name", name}, {"status", "ok"}, {"total_bytes", total}});
      if (name != std::string_view("/ifs"))
        report["items"].back()["available_bytes"] = total == 10 ? 0 : total;
    }
    Measurements measurements;
    measurements.apply("storage", report);
    return measurements.storage.name;
  };
  EXPECT_EQ(disk_among({{"/dev/shm", 64}, {"/", 10}, {"/boot", 1}, {"/run/user/0", 20}, {"/tmp", 32}}), "/");
  EXPECT_EQ(disk_among({{"/", 2}, {"/var/crash", 3}, {"/ifs", 1500}}), "/ifs");
  EXPECT_EQ(disk_among({{"tmpfs, mounted on: /mfs", 64}, {"/dev/da0s1a, mounted on: /", 10}}),
            "/dev/da0s1a, mounted on: /");
  EXPECT_EQ(disk_among({{"/running", 10}, {"/dev", 64}}), "/running");
  EXPECT_EQ(disk_among({{"/tmp", 10}}), "/tmp");
}

TEST(NodeCapacity, ComesFromStatisticsAndNotFromOneSample) {
  EXPECT_EQ(free_cores(machine_with_load(8, 0.02, 1)), 8);
  EXPECT_EQ(free_cores(machine_with_load(8, 0.75, 0)), 2);
}

TEST(NodeCapacity, ABusyMachineIsSlowButNotUseless) {
  const Measurements measurements = machine_with_load(2, 0.8, 0.8);
  EXPECT_EQ(free_cores(measurements), 1);
  EXPECT_DOUBLE_EQ(estimate_capacity(measurements, {})->speed_factor(), 0.4);
}

TEST(NodeCapacity, OurOwnTasksAreNotOutsideLoad) {
  EXPECT_EQ(free_cores(machine_with_load(8, 0.75, 0.75), {.cores = 4}), 6);
}

TEST(NodeCapacity, FollowsAnOwnerWhoReturnsAtOnce) {
  const auto busy = [](double mean, const OwnUse& own, const reports::LatestLoad& latest) {
    return estimate_capacity(machine_with_load(4, mean, mean), own, latest).value().busy_cores;
  };
  EXPECT_EQ(busy(0, {}, {1, 1}), 4);
  EXPECT_EQ(busy(1, {.cores = 4}, {1, 1}), 4) << "our tasks have been pushed aside";
  EXPECT_EQ(busy(0, {}, {0.15, 0.15}), 0);
  EXPECT_EQ(busy(0, {}, {1, 0}), 0) << "tasks that yield have just begun";
  EXPECT_EQ(busy(0, {.latest_cores = 2}, {0.5, 0.5}), 0) << "tasks that do not yield";
}

TEST(NodeCapacity, IsWhatAContainersLimitLeaves) {
  Measurements measurements = machine_with_load(64, 0.5, 0.5);
  measurements.cpu.limit_cores = 4;
  EXPECT_EQ(free_cores(measurements), 2);
}

TEST(NodeCapacity, CountsOnTheMemoryThatWasFreeNearlyAllTheTime) {
  Measurements measurements = machine_with_load(1, 0, 0);
  measurements.memory = {"ok", 1000, 900, Recent{.mean = 800, .deviation = 50, .minimum = 100}};
  EXPECT_EQ(estimate_capacity(measurements, {})->busy_memory, Bytes{300});
}

TEST(NodeCapacity, IsUnknownUntilTheProcessorsAreMeasured) {
  EXPECT_FALSE(estimate_capacity({}, {}));
}

TEST(NodeCapacity, NoiseIsNotWorthANewPlan) {
  const auto at = [](double load) { return estimate_capacity(machine_with_load(8, load, load), {}).value(); };
  EXPECT_FALSE(differs_much(at(0.5), at(0.53)));
  EXPECT_TRUE(differs_much(at(0.5), at(0.65)));
}

}  // namespace
}  // namespace blomers::nodes
