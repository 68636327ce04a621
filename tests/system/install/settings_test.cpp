// The commented settings that are installed, against the keys that the programs know.
#include "scheduler/service/settings.hpp"

#include <gmock/gmock.h>

#include "core/text.hpp"
#include "subagents/service/settings/configuration.hpp"
#include "tests/support/folder.hpp"

namespace blomers::test {
namespace {

enum class Lines { defaults, all };

/// The installed file of `service`, with its commented-out settings put in force.
std::string uncommented(const std::string& service, Lines wanted) {
  const std::string text = read_file(source_path("packaging/settings/" + service + ".toml"), mebibytes(1));
  std::string result;
  for (const std::string_view line : split(text, "\n")) {
    const bool is_setting = line.starts_with('#') && line.size() > 1 && line[1] != ' ';
    const bool is_default = is_setting && !line.ends_with("# example");
    if (line.starts_with('[') || is_default || wanted == Lines::all)
      result.append(line.substr(is_setting ? 1 : 0)) += '\n';
  }
  return result;
}

std::vector<settings::Key> agent_keys(agent::Settings& settings) {
  std::vector<settings::Key> keys = agent::startup_keys(settings);
  std::ranges::copy(agent::live_keys(settings), std::back_inserter(keys));
  return keys;
}

TEST(InstalledSettings, NameEveryKeyOfTheAgent) {
  std::vector<std::string> named;
  for (const settings::Setting& setting :
       settings::parse_settings(uncommented("agent", Lines::all), "").settings)
    std::ranges::copy(agent::expand_key(setting.key), std::back_inserter(named));
  agent::Settings settings;
  for (const settings::Key& key : agent_keys(settings)) {
    // The file says once that every resource takes these.
    if (key.name.ends_with(".steps") || key.name.ends_with(".sensitivity")) continue;
    EXPECT_THAT(named, testing::Contains(key.name)) << "describe it in packaging/settings/agent.toml";
  }
}

TEST(InstalledSettings, ShowTheAgentsTrueDefaults) {
  const ScratchFolder folder;
  agent::Settings shown =
      agent::Configuration({.file = folder.write("agent.toml", uncommented("agent", Lines::defaults))})
          .current();
  agent::Settings built_in;
  const std::vector<settings::Key> expected = agent_keys(built_in);
  for (const settings::Key& key : agent_keys(shown))
    EXPECT_EQ(key.show(), find_key(expected, key.name).show()) << key.name;
}

TEST(InstalledSettings, HaveExamplesThatTheAgentTakes) {
  const ScratchFolder folder;
  folder.write("filer.community", "secret\n");
  const agent::Settings taken =
      agent::Configuration({.file = folder.write("agent.toml", uncommented("agent", Lines::all))}).current();
  EXPECT_EQ(taken.deployment.site, "lyon");
  EXPECT_EQ(taken.devices.size(), 1);
}

TEST(InstalledSettings, NameEveryKeyOfTheScheduler) {
  std::vector<std::string> named;
  for (const settings::Setting& setting :
       settings::parse_settings(uncommented("scheduler", Lines::all), "").settings)
    named.push_back(setting.key);
  EXPECT_THAT(named, testing::UnorderedElementsAreArray(service::setting_names()))
      << "describe each key in packaging/settings/scheduler.toml";
}

TEST(InstalledSettings, HaveExamplesThatTheSchedulerTakes) {
  const ScratchFolder folder;
  folder.write("pool.xml", read_file(source_path("examples/pool.xml"), mebibytes(1)));
  for (const char* file : {"trap-auth", "trap-privacy"}) folder.write(file, "a long phrase\n");
  EXPECT_EQ(
      service::load_settings(folder.write("scheduler.toml", uncommented("scheduler", Lines::all)), {}).site,
      "lyon");
}

TEST(InstalledSettings, ShowTheSchedulersTrueDefaults) {
  const ScratchFolder folder;
  const auto values = [](const service::Settings& s) {
    return std::tuple(s.listen, s.stale_after, s.keep_jobs, s.keep_audit, s.planning.policy,
                      s.planning.algorithm, s.planning.search_limit, s.access.local_users, s.access.anonymous,
                      s.access.remote_anonymous, s.access.certificate_lifetime, s.prediction.load,
                      s.prediction.run_times, s.prediction.caution, s.prediction.ceiling, s.alerts.interval,
                      s.alerts.traps.community);
  };
  const std::string file = folder.write("scheduler.toml", uncommented("scheduler", Lines::defaults));
  EXPECT_TRUE(values(service::load_settings(file, {})) == values(service::load_settings("", {})));
}

TEST(InstalledSettings, NameTheSlipsOfPastedText) {
  for (const auto& [toml, slip] : {std::pair{"```toml\nsite = \"a\"\n```", "Markdown fence"},
                                   {"\n\nsite\u00a0= \"a\"", "no-break space"},
                                   {"site = \u201ca\u201d", "curly quotes"},
                                   {"[mail]\n[alerts]\n[mail]", "merge the two"},
                                   {"site = 'a'\nsite = 'b'", "merge the two"},
                                   {"# \u201cfine\u201d\nsite = a", "needs quotes"}}) {
    EXPECT_THAT([text = toml] { settings::parse_settings(text, "a.toml"); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(slip)));
  }
}

}  // namespace
}  // namespace blomers::test
