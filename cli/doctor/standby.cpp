#include "cli/doctor/standby.hpp"

#include <fmt/core.h>

#include "cli/doctor/checks.hpp"
#include "core/json.hpp"

namespace blomers::doctor {

bool check_standby(Findings& findings, wire::Client& scheduler) {
  Json status;
  try {
    status = scheduler.call("standby.status", nullptr, answer_timeout);
  } catch (const wire::RpcError& error) {
    if (error.fault() != wire::Fault::unknown_method) throw;
  }
  for (const std::string& warning : string_list_member(status, "warnings"))
    findings.warning(warning, "See the manual's guides/standby.md.");
  const Json& peer = member(status, "peer");
  if (peer.is_null()) return true;

  const std::string role = status.value("role", "");
  const std::string other = peer.value("address", "");
  const std::string state = peer.value("state", "");
  const std::string cause = peer.value("error", "");
  const std::string standby = role == "primary" ? other : status.value("address", "");
  if (role == "waiting") {
    findings.fault(
        fmt::format("it takes no job until it hears whether its standby at {} has taken over: {}", other,
                    cause),
        R"(Start that scheduler. If it is off for good, use "blomers promote --force" on this one.)");
  } else if (role == "standby" && !cause.empty()) {
    findings.fault(fmt::format("the primary at {} is lost, so no job is taken or started: {}", other, cause),
                   fmt::format(R"(Start it, or use "blomers promote" on the standby at {}.)", standby));
  } else if (!cause.empty()) {
    findings.fault(fmt::format("its standby at {} is lost, so its state is on one disk: {}", other, cause),
                   R"(Start the standby, and let each reach the other's port. If it is gone for good, )"
                   R"(use "blomers standby remove".)");
  } else if (state == "in step") {
    findings.ok(fmt::format("the standby at {} is in step, and takes over {}", standby,
                            status.value("automatic", false) ? "by itself" : "on \"blomers promote\""));
  } else {
    findings.warning(fmt::format("the standby at {} is not in step yet", standby),
                     R"(Wait until "blomers standby" says that it is.)");
  }
  return role == "primary" || cause.empty();
}

}  // namespace blomers::doctor
