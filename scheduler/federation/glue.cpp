#include "scheduler/federation/glue.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "core/version.hpp"
#include "core/xml/xml.hpp"

namespace blomers::federation {
namespace {

/// The schema fixes the order of an entity's children.
using GlueValues = std::initializer_list<std::pair<const char*, std::string>>;

pugi::xml_node add_entity(pugi::xml_node parent, const char* name, const char* base_type, GlueValues values) {
  const pugi::xml_node entity = add_element(parent, name, {{"BaseType", base_type}});
  for (const auto& [key, value] : values) add_element(entity, key, {}, printable(value));
  return entity;
}

void add_environments(pugi::xml_node manager, const std::string& urn, const model::Pool& pool) {
  struct Instances {
    int total = 0;
    int unavailable = 0;
  };
  constexpr std::int64_t megabyte = 1'000'000;
  std::map<std::pair<int, std::int64_t>, Instances> sizes;
  for (const model::Node& node : pool.nodes) {
    Instances& instances = sizes[{node.total.cores, node.total.memory.count / megabyte}];
    ++instances.total;
    instances.unavailable += static_cast<int>(!node.unavailable.empty());
  }
  const pugi::xml_node environments = manager.append_child("ExecutionEnvironments");
  for (const auto& [size, instances] : sizes) {
    // A value that the schema demands and we do not know has the specification's placeholder.
    add_entity(environments, "ExecutionEnvironment", "Resource",
               {{"ID", fmt::format("{}:nodes:{}x{}", urn, size.first, size.second)},
                {"Platform", "UNDEFINEDVALUE"},
                {"TotalInstances", std::to_string(instances.total)},
                {"UnavailableInstances", std::to_string(instances.unavailable)},
                {"LogicalCPUs", std::to_string(size.first)},
                {"MainMemorySize", std::to_string(size.second)},
                {"OSFamily", "UNDEFINEDVALUE"},
                {"ConnectivityIn", "undefined"},
                {"ConnectivityOut", "undefined"}});
  }
}

}  // namespace

std::string glue_document(const Contact& site, const PoolStatus& status, Timestamp now) {
  const std::string urn = "urn:blomers:" + site.id;
  const model::Pool& pool = status.pool;
  std::int64_t cores = 0;
  std::int64_t slots = 0;
  for (const model::Node& node : pool.nodes) {
    cores += node.total.cores;
    if (node.unavailable.empty()) slots += model::offered(node).cores;
  }

  pugi::xml_document document;
  pugi::xml_node domains = document.append_child("Domains");
  domains.append_attribute("xmlns") = "http://schemas.ogf.org/glue/2009/03/spec_2.0_r1";
  pugi::xml_node domain = add_entity(domains, "AdminDomain", "Domain", {{"ID", urn}, {"Name", site.name}});
  domain.append_attribute("CreationTime") =
      format_timestamp(std::chrono::floor<std::chrono::seconds>(now)).c_str();
  const pugi::xml_node service =
      add_entity(domain.append_child("Services"), "ComputingService", "Service",
                 {{"ID", urn + ":service"},
                  {"Capability", "executionmanagement.jobmanager"},
                  {"Type", "org.blomers.scheduler"},
                  {"QualityLevel", "production"},
                  {"TotalJobs", std::to_string(status.jobs)},
                  {"RunningJobs", std::to_string(status.running_jobs)},
                  {"WaitingJobs", std::to_string(status.jobs - status.running_jobs)}});
  const pugi::xml_node manager = add_entity(service, "ComputingManager", "Manager",
                                            {{"ID", urn + ":manager"},
                                             {"ProductName", "blomers"},
                                             {"ProductVersion", std::string(product_version())},
                                             {"TotalLogicalCPUs", std::to_string(cores)},
                                             {"TotalSlots", std::to_string(slots)}});
  add_environments(manager, urn, pool);
  return dump_xml(document);
}

}  // namespace blomers::federation
