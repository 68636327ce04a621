#include "subagents/service/deployer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "core/log.hpp"
#include "subagents/cpu/source.hpp"
#include "subagents/gpu/source.hpp"
#include "subagents/memory/source.hpp"
#include "subagents/network/source.hpp"
#include "subagents/processes/source.hpp"
#include "subagents/software/source.hpp"
#include "subagents/statsd/source.hpp"
#include "subagents/storage/source.hpp"
#include "subagents/system/source.hpp"
#include "subagents/watch/source.hpp"
#include "wire/snmp/netsnmp/agentx_codec.hpp"

namespace blomers::agent {
namespace {

using reports::Resource;
using subagents::SourceOptions;

struct SourceKind {
  Resource resource;
  std::unique_ptr<subagents::Source> (*make)(const SourceOptions&);
  bool has_rates;
  Bytes stack = subagents::usual_stack;
};

constexpr std::array source_kinds{SourceKind{Resource::cpu, subagents::make_cpu_source, true},
                                  SourceKind{Resource::memory, subagents::make_memory_source, false},
                                  SourceKind{Resource::network, subagents::make_network_source, true},
                                  SourceKind{Resource::storage, subagents::make_storage_source, true},
                                  SourceKind{Resource::software, subagents::make_software_source, false},
                                  SourceKind{Resource::watch, subagents::make_watch_source, true},
                                  SourceKind{Resource::statsd, subagents::make_statsd_source, false},
                                  SourceKind{Resource::processes, subagents::make_processes_source, true},
                                  SourceKind{Resource::system, subagents::make_system_source, false},
                                  // NVML may count on a thread's usual stack.
                                  SourceKind{Resource::gpu, subagents::make_gpu_source, true, mebibytes(8)}};

bool needs_new_source(Resource resource, const SourceOptions& before, const SourceOptions& now) {
  return (resource == Resource::storage && before.work_folder != now.work_folder) ||
         (resource == Resource::software && before.program_path != now.program_path) ||
         (resource == Resource::watch && before.watches != now.watches) ||
         (resource == Resource::statsd && before.statsd_listen != now.statsd_listen);
}

/// How late a reading may be. A device's poller has its own timeouts, so its limit is only a last resort.
Seconds grace_of(Resource resource, bool over_snmp) {
  if (over_snmp) return Seconds{120};
  // NVML can take many seconds to wake a machine's GPUs, a directory server to name a user, and a disk to
  // tell its temperature.
  constexpr std::array slow{Resource::software, Resource::gpu, Resource::processes, Resource::system};
  return std::ranges::count(slow, resource) > 0 ? Seconds{60} : Seconds{5};
}

/// The agent's ID and a hash (FNV-1a) of the device's name, so that it needs no storing.
std::string device_id(const std::string& agent_id, const std::string& name) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : name) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return fmt::format("{}-{:016x}", agent_id, hash);
}

bool is_standard(Resource resource) {
  return std::ranges::count(reports::standard_resources, resource) > 0;
}

subagents::Feeds feeds_of(const Node& node) {
  subagents::Feeds feeds;
  for (const Resource resource : node.resources) feeds[resource] = node.subagents[resource].get();
  return feeds;
}

}  // namespace

bool Deployer::deploy(const Settings& settings) {
  const Deployment& deployment = settings.deployment;
  const bool anew = deployment_ != deployment;
  if (anew) {
    snmp_.reset();
    samplers_ = {};
    nodes_.clear();
    add_node({node_id_, deployment.name, deployment.site}, deployment.role, deployment.proxied.has_value(),
             settings.startup);
    for (const snmp::Device& device : deployment.devices) {
      add_node({device_id(node_id_, device.name), device.name, deployment.site}, device.role, true,
               settings.startup);
    }
    deployment_ = deployment;
    agentx_error_ = deployment.agentx.empty() ? "" : snmp::agentx_unsupported_reason();
    if (!agentx_error_.empty())
      log::warning("AgentX is off, so nothing is served by SNMP: {}", agentx_error_);
  }
  if (!has_gpus_ && !deployment.proxied && settings.runs(Resource::gpu)) {
    has_gpus_ = subagents::may_have_gpus(settings.startup.root);
    if (has_gpus_) snmp_.reset();  // so that their subtree is registered
  }
  bool changed = anew;
  reports::PerResource<bool> rescheduled;
  for (const auto& node : nodes_) changed |= configure(*node, settings, rescheduled);
  if (!deployment.proxied) run_samplers(settings, rescheduled);

  const bool polls = deployment.proxied || !deployment.devices.empty();
  if (polls && changed) snmp_.reset();
  if (snmp_ && std::ranges::count(rescheduled.values, true) > 0) snmp_->resample();
  const bool serves = !deployment.agentx.empty() && agentx_error_.empty();
  if (!snmp_ && (polls || serves)) start_snmp(settings);
  return changed;
}

void Deployer::add_node(reports::NodeIdentity identity, reports::NodeRole role, bool over_snmp,
                        const StartupSettings& startup) {
  Node& node = *nodes_.emplace_back(std::make_unique<Node>());
  node.identity = std::move(identity);
  node.role = role;
  node.over_snmp = over_snmp;
  const subagents::SubagentContext context{node.identity, node.latest, sink_, system_clock()};
  for (const Resource resource : startup.resources) {
    if (over_snmp && !is_standard(resource)) continue;
    node.subagents[resource] =
        std::make_unique<subagents::Subagent>(resource, context, grace_of(resource, over_snmp));
  }
}

bool Deployer::runs(const Settings& settings, Resource resource) const {
  return settings.runs(resource) && (resource != Resource::gpu || has_gpus_);
}

bool Deployer::configure(Node& node, const Settings& settings, reports::PerResource<bool>& rescheduled) {
  const auto before = std::exchange(node.resources, {});
  for (const Resource resource : reports::all_resources) {
    if (!node.subagents[resource]) continue;
    subagents::SubagentSettings wanted = settings.subagents[resource];
    wanted.enabled = runs(settings, resource);
    rescheduled[resource] |= node.subagents[resource]->configure(wanted, settings.samples_per_report);
    if (wanted.enabled) node.resources.push_back(resource);
  }
  node.lacks_gpus = !node.over_snmp && !has_gpus_ && settings.runs(Resource::gpu);
  return node.resources != before;
}

void Deployer::run_samplers(const Settings& settings, const reports::PerResource<bool>& rescheduled) {
  SourceOptions options = settings.sources;
  options.root = settings.startup.root;
  if (!settings.startup.state_folder.empty()) options.boot_file = settings.startup.state_folder / "boot-id";
  options.process_hints = process_hints_;
  for (const SourceKind& kind : source_kinds) {
    auto& sampler = samplers_[kind.resource];
    if (!runs(settings, kind.resource) || needs_new_source(kind.resource, sources_, options)) sampler.reset();
    if (sampler && rescheduled[kind.resource]) sampler->sample_now();
    if (sampler || !runs(settings, kind.resource)) continue;
    sampler = std::make_unique<subagents::Sampler>(
        name_of(kind.resource), [make = kind.make, options] { return make(options); },
        *nodes_.front()->subagents[kind.resource], kind.has_rates, kind.stack,
        [hints = process_hints_](const reports::Reading& reading) { hints->note(reading); });
  }
  sources_ = std::move(options);
}

void Deployer::start_snmp(const Settings& settings) {
  const Deployment& deployment = settings.deployment;
  snmp::ServiceOptions options{.agentx = agentx_error_.empty() ? deployment.agentx : "",
                               .node = deployment.name,
                               .latest = &nodes_.front()->latest,
                               .control = &control_};
  std::ranges::copy_if(settings.startup.resources, std::back_inserter(options.resources), is_standard);
  if (has_gpus_ && !deployment.proxied) options.resources.push_back(Resource::gpu);
  if (deployment.proxied) options.devices.push_back({*deployment.proxied, feeds_of(*nodes_.front())});
  for (std::size_t index = 0; index < deployment.devices.size(); ++index) {
    options.devices.push_back({deployment.devices[index], feeds_of(*nodes_[index + 1])});
  }
  snmp_ = std::make_unique<snmp::Service>(std::move(options));
}

void Deployer::await_first_reports(Seconds limit) const {
  const Instant deadline = system_clock().monotonic() + limit;
  const Node& node = *nodes_.front();
  const auto has_report = [&](Resource resource) { return node.latest.get(resource) != nullptr; };
  while (!std::ranges::all_of(node.resources, has_report) && system_clock().monotonic() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
}

void Deployer::mark_stale_if_late() const {
  for (const auto& node : nodes_) {
    for (const Resource resource : node->resources) node->subagents[resource]->mark_stale_if_late();
  }
}

void Deployer::notify(const reports::Event& event) const {
  if (snmp_) snmp_->notify(event);
}

}  // namespace blomers::agent
