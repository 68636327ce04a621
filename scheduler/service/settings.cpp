#include "scheduler/service/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "core/log.hpp"
#include "core/settings/keys.hpp"
#include "core/text.hpp"
#include "db/history/store.hpp"
#include "planner/baselines/algorithms.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/formats/pools/pools.hpp"
#include "wire/tls/certificate.hpp"

namespace blomers::service {
namespace {

using Text = const std::string&;
constexpr Seconds century{100 * 365 * 86400.0};

wire::Role read_role(Text text, wire::Role highest) {
  const wire::Role role =
      equals_ignoring_case(text, "none") ? wire::Role::unprivileged : wire::parse_role(text);
  if (role > highest) throw InputError("it must be none or reader, since a change needs an identity");
  return role;
}

/// Paths count from `folder`, that of the settings' file.
std::vector<settings::Key> keys_of(Settings& s, const std::filesystem::path& folder) {
  using settings::read_duration;
  const auto read_agents = [&s](Text text) {
    for (const std::string& address : settings::read_list(text))
      s.agents.push_back(wire::Endpoint::parse(address, wire::agent_port));
  };
  const auto read_pool = [&s, folder](Text text) {
    const std::string file = folder / text;
    s.pool = nullptr;
    if (text.empty()) return;
    const std::string content = read_text_file(file, formats::max_input_size);
    s.pool = std::make_shared<const model::PoolFile>(formats::read_pool(content, file));
    s.digests["pool"] = tls::sha256(content);
  };
  const auto key = [](const char* name, std::function<void(Text)> read) {
    return settings::Key{.name = name, .read = std::move(read)};
  };
  std::vector<settings::Key> keys{
      key("listen", [&s](Text text) { s.listen = wire::Endpoint::parse(text, wire::scheduler_port); }),
      key("state_dir", [&s, folder](Text text) { s.state_dir = std::filesystem::absolute(folder / text); }),
      key("site", [&s](Text text) { s.site = text; }),
      key("public_host",
          [&s](Text text) { s.public_host = text.empty() ? "" : wire::Endpoint::parse(text, 0).host; }),
      key("agents", read_agents),
      key("pool", read_pool),
      key("agentx", [&s](Text text) { s.agentx = text; }),
      key("stale_after",
          [&s](Text text) { s.stale_after = read_duration(text, Seconds{0.5}, Seconds{600}); }),
      key("keep_jobs", [&s](Text text) { s.keep_jobs = read_duration(text, Seconds{1}, century); }),
      key("keep_audit", [&s](Text text) { s.keep_audit = read_duration(text, Seconds{1}, century); }),
      key("enforce_requests", [&s](Text text) { s.enforce_requests = settings::read_truth(text); }),
      key("history.keep", [&s](Text text) { s.keep_history = read_duration(text, Seconds{60}, century); }),
      key("history.size", [&s](Text text) { s.history_size = history::read_size_cap(text); }),
      key("metrics.nodes", [&s](Text text) { s.node_metrics = settings::read_truth(text); }),
      key("planner.policy", [&s](Text text) { s.planning.policy = model::parse_policy(text); }),
      key("planner.algorithm", [&s](Text text) { s.planning.algorithm = planner::algorithm_named(text); }),
      key("planner.threads",
          [&s](Text text) { s.planning.threads = static_cast<int>(settings::read_whole(text, 1, 256)); }),
      key("planner.search_limit",
          [&s](Text text) { s.planning.search_limit = read_duration(text, Seconds{0}, Seconds{86400}); }),
      key("planner.detailed_tasks",
          [&s](Text text) {
            s.planning.detailed_tasks = static_cast<int>(settings::read_whole(text, 100, 20'000'000));
          }),
      key("forecast.load", [&s](Text text) { s.prediction.load = settings::read_truth(text); }),
      key("forecast.run_times", [&s](Text text) { s.prediction.run_times = settings::read_truth(text); }),
      key("forecast.caution",
          [&s](Text text) {
            s.prediction.caution = text == "0" || text == "0%" ? 0 : settings::read_share(text);
          }),
      key("forecast.ceiling", [&s](Text text) { s.prediction.ceiling = settings::read_share(text); }),
      key("access.admins", [&s](Text text) { s.access.admins = settings::read_list(text); }),
      key("access.local_users",
          [&s](Text text) { s.access.local_users = read_role(text, wire::Role::admin); }),
      key("access.anonymous", [&s](Text text) { s.access.anonymous = read_role(text, wire::Role::reader); }),
      key("access.remote_anonymous",
          [&s](Text text) { s.access.remote_anonymous = read_role(text, wire::Role::reader); }),
      key("access.certificate_lifetime",
          [&s](Text text) { s.access.certificate_lifetime = read_duration(text, Seconds{5}, century / 10); }),
  };
  std::ranges::move(limit_keys(s.limits), std::back_inserter(keys));
  std::ranges::move(alerts::keys_of(s.alerts, folder), std::back_inserter(keys));
  std::ranges::move(alerts::keys_of(s.announcements, folder), std::back_inserter(keys));
  std::ranges::move(federation::settings_keys(s.community, folder), std::back_inserter(keys));
  std::ranges::move(standby::settings_keys(s.standby, folder), std::back_inserter(keys));
  return keys;
}

void note_digests(Settings& s, const std::vector<settings::Setting>& given, const std::string& prefix = "") {
  const std::vector<std::string_view> own =
      split("listen state_dir public_host site agents agentx planner.threads pool");
  for (const settings::Setting& each : given) {
    if (each.key.starts_with("standby.") || std::ranges::count(own, each.key) > 0) continue;
    std::string& digest = s.digests[prefix.empty() ? each.key : prefix];
    digest = tls::sha256(prefix.empty() ? each.value : fmt::format("{}{}={}", digest, each.key, each.value));
  }
}

}  // namespace

Settings load_settings(const std::filesystem::path& file, const std::vector<settings::Setting>& flags) {
  Settings loaded;
  loaded.planning.threads = std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 2, 4);
  if (!file.empty()) {
    const settings::File content = settings::read_settings(file);
    for (const settings::Section& section : content.sections) {
      if (section.name != "threshold")
        throw InputError(section.where,
                         "the scheduler has no list of tables called " + in_quotes(section.name));
      loaded.alerts.rules.add(alerts::read_threshold(section));
    }
    settings::apply_settings(keys_of(loaded, file.parent_path()), content.settings);
    note_digests(loaded, content.settings);
    for (const settings::Section& section : content.sections)
      note_digests(loaded, section.settings, section.name);
    loaded.alerts.mail = loaded.announcements.mail;
    alerts::check_together(loaded.alerts, content.settings);
  }
  settings::apply_settings(keys_of(loaded, ""), flags);
  note_digests(loaded, flags);
  return loaded;
}

Settings reloaded(const Settings& present, Settings loaded) {
  if (loaded.listen != present.listen || loaded.state_dir != present.state_dir)
    log::warning("a change of listen or state_dir takes a restart");
  if (loaded.standby != present.standby) log::warning("a change of the standby's settings takes a restart");
  loaded.listen = present.listen;
  loaded.state_dir = present.state_dir;
  loaded.standby = present.standby;
  return loaded;
}

std::vector<std::string> setting_names() {
  Settings unused;
  std::vector<std::string> names;
  std::ranges::transform(keys_of(unused, ""), std::back_inserter(names), &settings::Key::name);
  return names;
}

}  // namespace blomers::service
