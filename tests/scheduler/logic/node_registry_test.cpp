// What the registry keeps for speed always agrees with its nodes.
#include "scheduler/nodes/node_registry.hpp"

#include <gmock/gmock.h>

#include "core/json.hpp"
#include "core/random.hpp"

namespace blomers::nodes {
namespace {

class KeptViews : public testing::Test {
 protected:
  std::string any_of(const std::vector<std::string>& words) { return words.at(random.below(words.size())); }

  void announce(const std::string& address) {
    try {
      registry.agent_up(address, "",
                        {{any_of(ids), any_of({"x", "y"}), "", {any_of({"cpu", "gpu", "novel"}), "memory"}}});
    } catch (const Error&) {
      ++conflicts;
    }
  }

  void report(const std::string& address) {
    const Json cpu{{"status", "ok"}, {"count", 16}, {"used", random.unit()}};
    for (const std::string& id : ids) registry.apply_report(address, id, "cpu", cpu, {});
  }

  void change_something() {
    const std::string address = any_of({"a:1", "b:1", "c:1"});
    const auto choice = random.below(20);
    if (choice < 4) return announce(address);
    if (choice == 4) return registry.agent_down(address, "lost");
    if (choice == 5) return registry.forget_agent(address);
    if (choice == 6)
      return registry.set_admin_state(any_of(ids), static_cast<db::AdminState>(random.below(3)));
    report(address);
  }

  void expect_links_of(const LiveNode& node) const {
    for (const reports::Resource resource : reports::all_resources) {
      const auto endpoint = node.endpoints.find(std::string(name_of(resource)));
      EXPECT_EQ(node.is_served(resource), endpoint != node.endpoints.end());
      EXPECT_EQ(node.links[resource] == Link::up,
                endpoint != node.endpoints.end() && registry.is_up(endpoint->second));
    }
  }

  const std::vector<std::string> ids{"id-1", "id-2", "id-3"};
  Random random{1};
  int conflicts = 0;
  int drifts = 0;
  NodeRegistry registry{
      {},
      {[this](Change change) { drifts += change == Change::drift ? 1 : 0; }, [](const db::MappedNode&) {}}};
};

TEST_F(KeptViews, FollowEveryChange) {
  for (int step = 0; step < 5000 && !HasFailure(); ++step) {
    change_something();
    const std::vector<const LiveNode*> listed = registry.nodes();
    const std::vector<NodeSnapshot> snapshot = registry.snapshot();
    ASSERT_EQ(std::ssize(listed),
              std::ranges::count_if(ids, [&](const auto& id) { return registry.find(id); }));
    ASSERT_EQ(snapshot.size(), listed.size());
    for (std::size_t i = 0; i < listed.size(); ++i) {
      const NodeSnapshot fresh = snapshot_of(*listed[i]);
      EXPECT_EQ(snapshot[i].name, fresh.name);
      EXPECT_EQ(snapshot[i].unavailable, fresh.unavailable);
      EXPECT_EQ(snapshot[i].capacity.busy_cores, fresh.capacity.busy_cores);
      expect_links_of(*listed[i]);
    }
  }
  EXPECT_GT(drifts, 50);
  EXPECT_GT(conflicts, 0);
}

}  // namespace
}  // namespace blomers::nodes
