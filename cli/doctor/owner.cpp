#include "cli/doctor/owner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/json.hpp"
#include "core/text.hpp"
#include "dispatch/supervisor/tasks/cgroups.hpp"
#include "reports/owner_state.hpp"
#include "subagents/kernel/cgroup.hpp"

namespace blomers::doctor {
namespace {

using std::filesystem::path;
using subagents::kernel::read_once;

constexpr std::string_view cgroup_remedy =
    R"(With systemd, install the package blomers-agent and run "systemctl start blomers.slice". Without, see )"
    R"("Cgroups" in the manual's reference/owners.md.)";

bool is_there(const path& file) {
  std::error_code ignored;
  return exists(file, ignored);
}

/// Why tasks get no cgroup; empty if they do.
std::string obstacle_to_cgroups(const dispatch::NodeCgroup& cgroup, const std::string& name, bool yields,
                                const path& root) {
  if (name.empty()) return "owner.cgroup is empty";
  if (!cgroup.exists()) return fmt::format("there is no cgroup {}", name);
  if (!cgroup.suits(yields)) return name + (yields ? " is not idle" : " is idle, and the node is dedicated");
  if (name.ends_with(".slice"))
    return is_there(root / "run/dbus/system_bus_socket") ? "" : "the system bus (package dbus) does not run";
  return cgroup.is_open_to_all() ? "" : fmt::format("not every user may enter {}", name);
}

/// As under systemd. A priority then counts only within one login.
bool weighs_logins_apart(const path& root) {
  const subagents::kernel::Hierarchy cpu = subagents::kernel::find_hierarchy(root, "cpu");
  if (!cpu.unified) return is_there(cpu.folder / "user.slice");
  const std::string controllers = read_once(cpu.folder / "cgroup.subtree_control");
  return std::ranges::count(split(controllers), "cpu") > 0;
}

void check_processor(Findings& findings, bool in_idle_cgroup, const path& root) {
  if (in_idle_cgroup)
    return findings.ok("tasks yield the processor to every user and session, in an idle cgroup");
  if (weighs_logins_apart(root)) {
    return findings.warning(
        "tasks can take half of the owner's processor time, since each login has a cgroup of equal weight",
        std::string(cgroup_remedy));
  }
  if (trim(read_once(root / "proc/sys/kernel/sched_autogroup_enabled")) != "1")
    return findings.ok("tasks yield the processor to every user and session, in the idle class");
  findings.warning(
      "tasks yield the processor, but each user's keep 1.5% of a busy core, and can delay a wake-up by a "
      "clock tick",
      fmt::format(R"(Give them an idle cgroup, or run "sysctl kernel.sched_autogroup_enabled=0". {})",
                  cgroup_remedy));
}

void check_disks(Findings& findings, const path& root) {
  std::vector<std::string> unfair;
  std::error_code ignored;
  for (const auto& disk : std::filesystem::directory_iterator(root / "sys/block", ignored)) {
    const std::string schedulers = read_once(disk.path() / "queue/scheduler");
    const auto uses = [&](std::string_view name) { return schedulers.find(name) != std::string::npos; };
    if (is_there(disk.path() / "device") && !uses("[bfq]") && !uses("[mq-deadline]"))
      unfair.push_back(disk.path().filename());
  }
  if (unfair.empty())
    return findings.ok("tasks yield disk time, and are the first to go when memory runs out");
  std::ranges::sort(unfair);
  findings.warning(
      fmt::format("tasks do not yield disk time on {}, whose I/O scheduler knows no priorities",
                  fmt::join(unfair, ", ")),
      fmt::format(R"(Run "echo bfq >/sys/block/{}/queue/scheduler", and keep that with a udev rule.)",
                  unfair.front()));
}

}  // namespace

void check_protection(Findings& findings, const Json& status, const path& root) {
  const bool yields = member(status, "dedicated") != true;
  if (const auto pause = reports::pause_in(member(status, "pause")))
    findings.ok("the node is paused " + describe(*pause));
  const std::string name = status.value("cgroup", "");
  const dispatch::NodeCgroup cgroup(name, root);
  const std::string obstacle = obstacle_to_cgroups(cgroup, name, yields, root);
  if (yields) {
    check_processor(findings, obstacle.empty() && cgroup.is_idle() == true, root);
    check_disks(findings, root);
  } else {
    findings.ok("the node is dedicated, so tasks have normal priority");
  }
  if (obstacle.empty()) {
    findings.ok("tasks get cgroups of their own under " + name);
  } else {
    const bool only_weight = name.ends_with(".slice") && cgroup.exists() && !cgroup.suits(yields);
    findings.warning(
        fmt::format(
            "tasks get no cgroups, since {}: their memory is only sampled, and their cores cannot be limited",
            obstacle),
        only_weight ? fmt::format(R"(Run "systemctl set-property {} CPUWeight={}".)", name.substr(1),
                                  yields ? "idle" : "100")
                    : std::string(cgroup_remedy));
  }
  if (std::ranges::count(string_list_member(status, "pause_on"), "desktop") > 0 &&
      member(status, "logind") != true) {
    findings.warning("the use of the desktop cannot be seen, since systemd-logind does not answer",
                     R"(Install dbus and libpam-systemd or elogind, or use "terminal" in owner.pause_on.)");
  }
}

}  // namespace blomers::doctor
