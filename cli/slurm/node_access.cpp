#include "cli/slurm/node_access.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "core/json.hpp"
#include "core/process/shell_words.hpp"
#include "core/process/system.hpp"
#include "dispatch/engines/spawn.hpp"
#include "dispatch/engines/ssh/route.hpp"
#include "planner/slurm/identity.hpp"
#include "wire/net/local_address.hpp"

namespace blomers::slurm {
namespace {

std::string_view first_label(std::string_view host) {
  return host.substr(0, host.find('.'));
}

/// The nodes whose agents share the scheduler's machine, if that is this one.
std::set<std::string> nodes_on_loopback(const QueueAccess& queue) {
  std::set<std::string> names;
  try {
    if (!wire::is_local_address(queue().connection().target().endpoint.to_string())) return names;
    const Json listing = queue().call("nodes.list", Json::object());
    for (const Json& node : listing.at("nodes")) {
      const std::string agent = optional_member<std::string>(member(node, "endpoints"), "cpu").value_or("");
      if (wire::is_local_address(agent) && member(node, "source") != "snmp")
        names.insert(node.value("name", ""));
    }
  } catch (const Error&) {
    names.clear();  // ssh works without the scheduler
  }
  return names;
}

}  // namespace

std::set<std::string> nodes_on_this_machine(const QueueAccess& queue, const Words& nodes) {
  const std::string host = host_name();
  std::set<std::string> local;
  for (const std::string& node : nodes) {
    if (node == variable("SLURMD_NODENAME") || node == first_label(host) || first_label(node) == host ||
        node == host)
      local.insert(node);
  }
  if (local.size() < nodes.size()) local.merge(nodes_on_loopback(queue));
  return local;
}

NodeCommand over_ssh(const std::string& node, const std::string& script) {
  // dd reads no further than the script, as a shell would.
  const std::string command =
      fmt::format(R"sh(exec sh -c 'eval "$(dd bs=1 count={} 2>/dev/null)"')sh", script.size());
  return {dispatch::Route{.node = node}.command_line(command), script};
}

bool signal_job(const std::string& node, bool is_local, const std::string& allocation,
                const SignalScope& scope, int number) {
  // The batch script and each task of a step name themselves in SLURM_TASK_PID, which their children inherit.
  const std::string script = fmt::format(
      R"sh(for file in $(grep -lszxF {allocation} /proc/[0-9]*/environ); do
  pid=${{file#/proc/}}; pid=${{pid%/*}}
  if [ "$pid" = {own} ] || [ "$pid" = $$ ]; then wanted=false
  elif ! grep -qszx "SLURM_TASK_PID=$pid" "$file"; then wanted={children}
  elif ! grep -qsz '^SLURM_STEP_ID=' "$file"; then wanted={batch}
  elif grep -qszx {step} "$file"; then wanted={steps}
  else wanted=false; fi
  if $wanted; then kill -{number} "$pid" 2>/dev/null; fi
done; true)sh",
      fmt::arg("allocation", quoted_word(fmt::format("{}={}", allocation_variable, allocation))),
      fmt::arg("own", is_local ? ::getpid() : 0), fmt::arg("children", scope.children),
      fmt::arg("batch", scope.batch_shell), fmt::arg("steps", scope.steps),
      fmt::arg("step", quoted_word("SLURM_STEP_ID=" + (scope.step.empty() ? ".*" : scope.step))),
      fmt::arg("number", number));
  const NodeCommand command = is_local ? NodeCommand{{"/bin/sh", "-c", script}} : over_ssh(node, script);
  const FileDescriptor input(::memfd_create("script", MFD_CLOEXEC));
  if (!write_all(input.get(), command.input) || ::lseek(input.get(), 0, SEEK_SET) != 0)
    throw_errno("cannot send the signal");
  int status = 0;
  return ::waitpid(dispatch::spawn({.arguments = command.words, .streams = {input.get(), -1, STDERR_FILENO}}),
                   &status, 0) > 0 &&
         status == 0;
}

}  // namespace blomers::slurm
