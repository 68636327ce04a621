#include "planner/formats/pools/pools.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <unordered_map>

#include "core/text.hpp"
#include "planner/formats/fields.hpp"
#include "planner/model/gpu_supply.hpp"

namespace blomers::formats {
namespace {

constexpr std::size_t max_pool_nodes = 100'000;
constexpr std::size_t max_sites = 1000;
constexpr std::size_t max_resource_names = 100;

BytesPerSecond parse_bandwidth(std::string_view text) {
  const BytesPerSecond rate = parse_rate(text);
  if (rate.count < 1) throw InputError(in_quotes(text) + " is below 1 B/s; leave it out for no limit");
  return rate;
}

std::string parse_word(std::string_view text) {
  return parse_name(trim(text));
}

std::string parse_vendor(std::string_view text) {
  constexpr std::array<std::string_view, 3> vendors{"nvidia", "amd", "intel"};
  return std::string(vendors.at(parse_choice(text, vendors)));
}

/// It goes into a list that is separated by commas.
std::string parse_gpu_id(std::string_view text) {
  const std::string_view id = trim(text);
  if (!model::is_gpu_id(id))
    throw InputError(in_quotes(text) + " is not a GPU's number or UUID; give one, such as 0");
  return std::string(id);
}

class PoolFileReader {
 public:
  explicit PoolFileReader(const Document& document) : document_(document) {}

  model::PoolFile read() && {
    const Element* root = &document_.root();
    if (root->name.empty() && root->attributes.empty() && root->children.size() == 1 &&
        is_named(root->children[0].name, "pool")) {
      root = root->children.data();
    }
    if (!root->name.empty() && !is_named(root->name, "pool")) {
      document_.refuse(root->offset, fmt::format("this is not a pool file: its root is {}, not \"pool\"",
                                                 in_quotes(root->name)));
    }
    check_version(document_, *root);
    const Fields fields(document_, *root, "pool", {"version", "$schema"},
                        {"node", "resource", "network", "link", "user", "quota"});
    pool_.resources = read_resources(fields);
    for (const Element& element : fields.parts("node")) add_node(element);
    for (const Element& element : fields.parts("link")) add_link(element);
    for (const Element& element : fields.parts("user")) add_user(element);
    for (const Element& element : fields.parts("quota")) add_quota(element);
    if (const Element* const element = fields.only_part("network")) {
      const Fields network(document_, *element, "network", {"within", "between"});
      pool_.network.within_sites = network.read("within", parse_bandwidth);
      pool_.network.between_sites = network.read("between", parse_bandwidth);
    }
    return std::move(pool_);
  }

 private:
  void add_node(const Element& element) {
    const Fields fields(document_, element, "node",
                        {"name", "cores", "memory", "disk", "speed", "site", "drained", "dedicated"},
                        {"software", "resource", "owner", "gpu"});
    model::NodeEntry node{.name = fields.require("name", parse_word),
                          .site = fields.read("site", parse_word),
                          .speed = fields.read("speed", RealNumber{0.001, 1'000'000}),
                          .cores = fields.read("cores", Count{0, 1'000'000}),
                          .memory = fields.read("memory", parse_bytes),
                          .disk = fields.read("disk", parse_bytes),
                          .software = read_software(fields),
                          .resources = read_resources(fields),
                          .drained = fields.read("drained", parse_bool).value_or(false),
                          .dedicated = fields.read("dedicated", parse_bool).value_or(false)};
    for (const Element& gpu : fields.parts("gpu")) add_gpus(gpu, node);
    if (const Element* const owner = fields.only_part("owner")) node.rules = read_rules(*owner);
    if (const auto [first, added] = node_offsets_.emplace(node.name, element.offset); !added) {
      fields.refuse(
          fmt::format("the name is repeated; it was first used on line {}", document_.line(first->second)));
    }
    if (node.site) sites_.insert(*node.site);
    if (sites_.size() > max_sites) fields.refuse(fmt::format("a pool is limited to {} locations", max_sites));
    if (pool_.nodes.size() == max_pool_nodes)
      fields.refuse(fmt::format("a pool is limited to {} nodes", max_pool_nodes));
    pool_.nodes.push_back(std::move(node));
  }

  void add_gpus(const Element& element, model::NodeEntry& node) const {
    const Fields fields(document_, element, "gpu", {"count", "id", "vendor", "model", "memory"});
    const model::Gpu gpu{.id = fields.read("id", parse_gpu_id).value_or(""),
                         .vendor = fields.read("vendor", parse_vendor).value_or(""),
                         .model = fields.read("model", parse_word).value_or(""),
                         .memory = fields.read("memory", parse_bytes).value_or(Bytes{})};
    const int count = fields.read("count", Count{1, model::max_gpus_on_a_node}).value_or(1);
    if (node.resources.contains(model::gpu_resource) || pool_.resources.contains(model::gpu_resource))
      fields.refuse(R"(GPUs are declared as the resource "gpu" too; leave that out)");
    if (!gpu.id.empty() && count > 1) fields.refuse("an ID names one GPU, so it cannot have a count");
    if (!gpu.id.empty() && std::ranges::count(node.gpus, gpu.id, &model::Gpu::id) > 0)
      fields.refuse(*fields.find("id"), "it is repeated");
    if (!node.gpus.empty() && node.gpus.front().vendor != gpu.vendor)
      fields.refuse("all of a node's GPUs must name the same vendor, or none");
    node.gpus.insert(node.gpus.end(), count, gpu);
    if (std::ssize(node.gpus) > model::max_gpus_on_a_node)
      fields.refuse(fmt::format("a node is limited to {} GPUs", model::max_gpus_on_a_node));
  }

  void add_quota(const Element& element) {
    constexpr Count amount{0, 1'000'000'000};
    const Fields fields(document_, element, "quota",
                        {"user", "group", "members", "cores", "gpus", "memory", "queued"});
    model::Quota quota{.user = fields.read("user", parse_word).value_or(""),
                       .group = fields.read("group", parse_word).value_or(""),
                       .members = fields.names("members", ", \t\n"),
                       .cores = fields.read("cores", amount),
                       .gpus = fields.read("gpus", amount),
                       .memory = fields.read("memory", parse_bytes),
                       .queued = fields.read("queued", amount)};
    if (quota.user.empty() == quota.group.empty())
      fields.refuse(R"(give either a user, which may be "*" for each, or a group)");
    if (quota.group.empty() && !quota.members.empty()) fields.refuse("only a group has members");
    if (!quota_holders_.emplace(quota.user, quota.group).second)
      fields.refuse(in_quotes(quota.user + quota.group) + " has a quota already");
    quota.system_group = !quota.group.empty() && quota.members.empty();
    pool_.quotas.push_back(std::move(quota));
  }

  /// Nodes with the same packages share one list.
  std::shared_ptr<const model::Software> read_software(const Fields& node) {
    model::Software software;
    for (const Element& element : node.parts("software")) {
      const Fields fields(document_, element, "software", {"name", "version"});
      software.versions.emplace(fields.require("name", parse_word),
                                trim(fields.read("version", parse_text).value_or("")));
    }
    if (software.versions.empty()) return nullptr;
    return *inventories_.insert(std::make_shared<const model::Software>(std::move(software))).first;
  }

  model::Resources read_resources(const Fields& owner) {
    model::Resources resources;
    for (const Element& element : owner.parts("resource")) {
      const Fields fields(document_, element, "resource", {"name", "amount"});
      const std::string name = fields.require("name", parse_word);
      if (pool_.resources.contains(name))
        fields.refuse("it belongs to the whole pool, so a node cannot have it too");
      if (!resources.emplace(name, fields.read("amount", Count{0, 1'000'000'000}).value_or(1)).second) {
        fields.refuse("the name is repeated");
      }
      resource_names_.insert(name);
      if (resource_names_.size() > max_resource_names) {
        fields.refuse(fmt::format("a pool is limited to {} kinds of resource", max_resource_names));
      }
    }
    return resources;
  }

  model::OwnerRules read_rules(const Element& element) const {
    const Fields fields(document_, element, "owner", {"users", "hours", "share"});
    return {fields.names("users", ", \t\n"),
            fields.read("hours", model::WeeklyHours::parse).value_or(model::WeeklyHours{}),
            fields.read("share", parse_fraction).value_or(1)};
  }

  void add_link(const Element& element) {
    const Fields fields(document_, element, "link", {"from", "to", "bandwidth"});
    model::Link link{fields.require("from", parse_word), fields.require("to", parse_word),
                     fields.require("bandwidth", parse_bandwidth)};
    if (!linked_.emplace(std::minmax(link.from, link.to)).second)
      fields.refuse("these two locations are linked twice");
    for (const std::string& end : {link.from, link.to}) {
      if (node_offsets_.contains(end) && !sites_.contains(end))
        fields.refuse(in_quotes(end) + " is a node, but a link joins locations (the nodes' \"site\" values)");
    }
    pool_.network.links.push_back(std::move(link));
  }

  void add_user(const Element& element) {
    const Fields fields(document_, element, "user", {"name", "share"});
    if (!pool_.shares
             .emplace(fields.require("name", parse_word),
                      fields.require("share", RealNumber{0.001, 1'000'000}))
             .second) {
      fields.refuse("the name is repeated");
    }
  }

  struct ByPackages {
    bool operator()(const auto& a, const auto& b) const { return a->versions < b->versions; }
  };

  const Document& document_;
  model::PoolFile pool_;
  std::unordered_map<std::string, std::size_t> node_offsets_;
  std::set<std::string> sites_;
  std::set<std::string> resource_names_;
  std::set<std::pair<std::string, std::string>> linked_;
  std::set<std::pair<std::string, std::string>> quota_holders_;
  std::set<std::shared_ptr<const model::Software>, ByPackages> inventories_;
};

}  // namespace

model::PoolFile read_pool(std::string_view text, const std::string& file) {
  const Document document(text, file);
  return PoolFileReader(document).read();
}

}  // namespace blomers::formats
