#include "subagents/service/deployer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <thread>

#include "core/log.hpp"
#include "core/stable_hash.hpp"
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

/// The agent's ID and a hash of the device's name, so that it needs no storing.
std::string device_id(const std::string& agent_id, const std::string& name) {
  return fmt::format("{}-{:016x}", agent_id, stable_hash(name));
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
    stop_snmp();
    samplers_ = {};
    nodes_.clear();
    add_node({node_id_, deployment.name, deployment.site}, deployment.role, deployment.proxied,
             settings.startup);
    resources_ = settings.startup.resources;
    deployment_ = deployment;
    agentx_error_ = deployment.agentx.empty() ? "" : snmp::agentx_unsupported_reason();
    if (!agentx_error_.empty())
      log::warning("AgentX is off, so nothing is served by SNMP: {}", agentx_error_);
  }
  if (!has_gpus_ && !deployment.proxied && settings.runs(Resource::gpu)) {
    has_gpus_ = subagents::may_have_gpus(settings.startup.root);
    if (has_gpus_) stop_snmp();  // so that their subtree is registered
  }
  bool changed = follow_devices(settings) || anew;
  reports::PerResource<bool> rescheduled;
  for (const auto& node : nodes_) {
    reports::PerResource<bool> own;
    if (configure(*node, settings, own)) {
      stop_polling(*node);
      changed = true;
    }
    // A device that is not polled yet starts at once anyway.
    if (node->device && !polled_.contains(node.get())) continue;
    for (const Resource resource : reports::all_resources) rescheduled[resource] |= own[resource];
  }
  if (!deployment.proxied) run_samplers(settings, rescheduled);

  if (snmp_ && std::ranges::count(rescheduled.values, true) > 0) snmp_->resample();
  if (!deployment.agentx.empty() && agentx_error_.empty()) running_snmp();
  for (const auto& node : nodes_) {
    if (node->device && polled_.insert(node.get()).second)
      running_snmp().add({*node->device, feeds_of(*node)});
  }
  return changed;
}

bool Deployer::follow_devices(const Settings& settings) {
  std::map<std::string_view, const snmp::Device*> missing;
  for (const snmp::Device& device : settings.devices) missing[device.name] = &device;
  const Node* const first = nodes_.front().get();
  const std::size_t removed = std::erase_if(nodes_, [&](const std::unique_ptr<Node>& node) {
    if (node.get() == first) return false;
    const auto wanted = missing.find(node->device->name);
    if (wanted != missing.end() && *wanted->second == node->device) {
      missing.erase(wanted);
      return false;
    }
    stop_polling(*node);
    return true;
  });
  for (const snmp::Device& device : settings.devices) {
    if (!missing.contains(device.name)) continue;
    const std::string& site = device.site.empty() ? settings.deployment.site : device.site;
    add_node({device_id(node_id_, device.name), device.name, site}, device.role, device, settings.startup);
  }
  return removed > 0 || !missing.empty();
}

void Deployer::add_node(reports::NodeIdentity identity, reports::NodeRole role,
                        std::optional<snmp::Device> device, const StartupSettings& startup) {
  const bool over_snmp = device.has_value();
  Node& node = *nodes_.emplace_back(std::make_unique<Node>());
  node.identity = std::move(identity);
  node.role = role;
  node.device = std::move(device);
  const subagents::SubagentContext context{node.identity, node.latest, sink_, system_clock()};
  for (const Resource resource : startup.resources) {
    if (over_snmp && std::ranges::count(reports::device_resources, resource) == 0) continue;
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
    if (node.device && node.device->interval && std::ranges::count(polled_resources, resource) > 0)
      wanted.polling.fixed = node.device->interval;
    rescheduled[resource] |= node.subagents[resource]->configure(wanted, settings.samples_per_report);
    if (wanted.enabled) node.resources.push_back(resource);
  }
  node.lacks_gpus = !node.device && !has_gpus_ && settings.runs(Resource::gpu);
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
        [hints = process_hints_](const reports::Reading& reading) {
          hints->note(reading, system_clock().monotonic());
        });
  }
  sources_ = std::move(options);
}

snmp::Service& Deployer::running_snmp() {
  if (snmp_) return *snmp_;
  const Deployment& deployment = deployment_.value();
  snmp::ServiceOptions options{.agentx = agentx_error_.empty() ? deployment.agentx : "",
                               .node = deployment.name,
                               .latest = &nodes_.front()->latest,
                               .control = &control_,
                               .profiles = deployment.profiles};
  std::ranges::copy_if(resources_, std::back_inserter(options.resources), is_standard);
  if (has_gpus_ && !deployment.proxied) options.resources.push_back(Resource::gpu);
  snmp_ = std::make_unique<snmp::Service>(std::move(options));
  return *snmp_;
}

void Deployer::stop_snmp() {
  snmp_.reset();
  polled_.clear();
}

void Deployer::stop_polling(const Node& node) {
  if (polled_.erase(&node) > 0) snmp_->remove(node.device->name);
}

void Deployer::probe(snmp::ProbeRequest request) {
  running_snmp().probe(std::move(request));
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
