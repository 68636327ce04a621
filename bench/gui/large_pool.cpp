#include "bench/gui/large_pool.hpp"

#include <cmath>

#include "core/clock.hpp"
#include "core/json.hpp"
#include "core/random.hpp"
#include "planner/formats/plans/plan_json.hpp"
#include "wire/server.hpp"

namespace blomers::bench {
namespace {

constexpr int job_count = 100;

double present() {
  return unix_seconds(system_clock().utc());
}

std::string numbered(const char* prefix, int number) {
  return prefix + std::to_string(number);
}

Json space(double total, Random& random) {
  return {{"status", "ok"}, {"total_bytes", total}, {"available_bytes", total * random.unit()}};
}

Json node_list(Random& random) {
  Json nodes = Json::array();
  for (int n = 0; n < node_count; ++n) {
    nodes.push_back({{"id", numbered("id", n)},
                     {"name", numbered("n", n)},
                     {"site", numbered("site", n % 4)},
                     {"status", n % 50 == 49 ? "stale" : "ok"},
                     {"seen", present()},
                     {"cpu", {{"status", "ok"}, {"count", 16}, {"used", random.unit()}}},
                     {"memory", space(64e9, random)},
                     {"storage", space(1e12, random)},
                     {"network",
                      {{"status", "ok"},
                       {"receive_bytes_per_second", 1e7 * random.unit()},
                       {"transmit_bytes_per_second", 1e6 * random.unit()}}}});
  }
  return {{"nodes", std::move(nodes)}};
}

/// On few nodes, so that every task is visible at once.
model::PlanRecord large_plan(Random& random) {
  constexpr int cores = 8;
  constexpr int lanes = 10 * cores;
  model::PlanRecord plan{.origin = system_clock().utc()};
  for (int n = 0; n < lanes / cores; ++n) plan.nodes.push_back({numbered("n", n), "site", cores});
  for (int n = 0; n < job_count; ++n)
    plan.jobs.push_back({.name = numbered("job", n), .precedence = {{"late", {"early"}}}});
  std::vector<double> ends(lanes);
  for (int n = 0; n < task_count; ++n) {
    double& end = ends[n % lanes];
    const double start = std::exchange(end, end + 60 + 600 * random.unit());
    plan.placements.push_back({.job = plan.jobs[n * job_count / task_count].name,
                               .task = numbered(n % lanes < lanes / 2 ? "early[" : "late[", n) + ']',
                               .node = plan.nodes[n % lanes / cores].name,
                               .start = start,
                               .end = end});
    plan.makespan = std::max(plan.makespan, end);
  }
  plan.lower_bound = plan.makespan * 0.95;
  return plan;
}

/// Noisy, with wide bands: smooth lines would be quicker to draw.
Json history(const Json& params, Random& random) {
  const double from = params.at("from");
  const int count = params.at("points");
  const double resolution = (params.at("to").get<double>() - from) / count;
  Json series = Json::array();
  for (const Json& name : params.at("series")) {
    const double scale = name.get<std::string>().find(".used") != std::string::npos ? 1 : 1e10;
    const double level = 0.2 + 0.5 * random.unit();
    Json points = Json::array();
    for (int n = 0; n < count; ++n) {
      const double mean = scale * (level + 0.1 * random.unit());
      points.push_back({{"time", from + n * resolution},
                        {"mean", mean},
                        {"minimum", mean - scale * 0.2 * random.unit()},
                        {"maximum", mean + scale * 0.2 * random.unit()}});
    }
    series.push_back({{"name", name}, {"points", std::move(points)}});
  }
  return {{"resolution", resolution}, {"series", std::move(series)}};
}

Json agent_answer(const Json& params, Random& random) {
  if (params.at("method") == "history") return history(params.at("params"), random);
  return parse_json(R"({"series": [{"name": "cpu.used"}, {"name": "memory.used"},
    {"name": "network.receive_bytes_per_second:eth0"}, {"name": "storage.used:/"}]})");
}

Json pool_use(const Json& params, Random& random) {
  const auto sample = [&random] {
    Json resources;
    for (const auto& [name, total] :
         {std::pair("cores", 16e3), {"memory", 64e12}, {"disk", 1e15}, {"gpus", 400}}) {
      const double jobs = total * (0.3 + 0.3 * random.unit());
      resources[name] = {{"owners", total * 0.2},
                         {"jobs", jobs},
                         {"free", total * 0.78 - jobs},
                         {"unavailable", total * 0.02}};
    }
    return resources;
  };
  const double from = params.at("from");
  const int count = params.at("points");
  const double resolution = (params.at("to").get<double>() - from) / count;
  Json use{{"now", sample()}, {"resolution", resolution}};
  for (int n = 0; n < count; ++n) use["points"].emplace_back(sample())["time"] = from + n * resolution;
  return use;
}

}  // namespace

void serve_large_pool() {
  Random random(1);
  int revision = 0;
  wire::Methods methods;
  const auto answer = [&methods](const char* method, const std::function<Json(const Json&)>& make) {
    methods.add(method, wire::Role::reader, "*",
                [make](const wire::Call& call) { call.reply(make(call.params())); });
  };
  answer("nodes.list", [&](const Json&) { return node_list(random); });
  answer("nodes.call", [&](const Json& params) { return agent_answer(params, random); });
  answer("pool.use", [&](const Json& params) { return pool_use(params, random); });
  answer("alerts.list", [](const Json&) { return Json::object(); });
  answer("jobs.list", [](const Json&) { return Json::object(); });
  answer("schedule.status", [&](const Json&) { return Json{{"revision", ++revision}}; });
  methods.add("schedule.get", wire::Role::reader, "*",
              [&](const wire::Call& call) { call.reply_text(formats::plan_json_text(large_plan(random))); });
  wire::EventLoop loop;
  wire::Server server(loop, {&methods});
  server.listen({"127.0.0.1", 0});
  loop.run();
}

}  // namespace blomers::bench
