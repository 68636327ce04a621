// blomers find: the sites that have nodes for a task, best first.
#include <fmt/core.h>

#include "cli/commands/commands.hpp"
#include "cli/options/readers.hpp"
#include "cli/output/table.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace blomers::cli {
namespace {

struct FindOptions {
  Json params = Json::object();
  std::vector<std::string> software;
  std::vector<std::string> resources;
};

/// From "blender" or "blender>=3.4".
Json software_need(std::string_view text) {
  const std::size_t range = std::min(text.find_first_of("<>=! "), text.size());
  Json need{{"software", text.substr(0, range)}};
  if (!trim(text.substr(range)).empty()) need["version"] = trim(text.substr(range));
  return need;
}

/// From "gpu" or "gpu=2".
Json resource_need(const std::string& text) {
  const std::size_t sign = text.find('=');
  return {
      {"resource", trim(text.substr(0, sign))},
      {"amount", sign == std::string::npos ? 1 : parse_whole_number(text.substr(sign + 1), 1, 1'000'000)}};
}

ExitStatus find_sites(Session& session, const FindOptions& options) {
  Json params = options.params;
  for (const std::string& text : options.software) params["needs"].push_back(software_need(text));
  for (const std::string& text : options.resources) params["needs"].push_back(resource_need(text));
  const Json result = session.scheduler().call("sites.find", params);
  Table table({"SITE", "ADDRESS", ">HOPS", ">NODES THAT FIT", ">FREE NOW", ">JOBS", ""});
  for (const Json& site : result.at("sites")) {
    table.add({site.value("name", ""), site.value("address", ""),
               site.at("hops") == 0 ? "here" : dump_json(site.at("hops")), dump_json(member(site, "fitting")),
               dump_json(member(site, "fitting_now")), dump_json(member(site, "jobs")),
               site.at("serves_us") == true ? "" : "accepts no job from this site now"});
  }
  if (!session.print_if_json(result))
    fmt::print("{}", table.empty() ? "No site that answered has such nodes.\n" : table.to_string());
  return ExitStatus::done;
}

}  // namespace

void add_find(Session& session) {
  const auto options = std::make_shared<FindOptions>();
  const auto count = [](const std::string& text) { return parse_whole_number(text, 1, 1'000'000); };
  const auto size = [](const std::string& text) { return fmt::format("{}B", parse_bytes(text).count); };
  const auto duration = [](const std::string& text) {
    return fmt::format("{}s", parse_duration(text).count());
  };
  session.command("find", "Search the federation for sites with nodes that fit a task")
      .option("--cores", "N", member_into(options->params, "cores", count), "On one node")
      .option("--memory", "SIZE", member_into(options->params, "memory", size), "On one node")
      .option("--disk", "SIZE", member_into(options->params, "disk", size), "On one node")
      .option("--nodes", "N", member_into(options->params, "nodes", count),
              "How many such nodes it needs at once")
      .option("--software", "NAME[RANGE]", options->software,
              "A package that must be installed; may be repeated")
      .option("--resource", "NAME[=N]", options->resources, "Such as gpu=2; may be repeated")
      .option("--for", "TIME", member_into(options->params, "estimate", duration),
              "How long it runs, for nodes that are open only at some hours")
      .example("blomers find --cores 8 --memory 32GiB --software 'blender>=3.4'")
      .action([options, &session] { return find_sites(session, *options); });
}

}  // namespace blomers::cli
