#include "scheduler/alerts/detection/rules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace blomers::alerts {
namespace {

using Text = const std::string&;
constexpr Seconds week{7 * 86400};

settings::Key key(std::string name, std::function<void(Text)> read) {
  return {.name = std::move(name), .read = std::move(read)};
}

settings::Key duration_key(std::string name, Seconds& target, Seconds least = Seconds{0}) {
  return key(std::move(name),
             [&target, least](Text text) { target = settings::read_duration(text, least, week); });
}

std::size_t read_choice(Text text, const std::vector<std::string_view>& names) {
  const auto found = std::ranges::find(names, to_lower(trim(text)));
  if (found == names.end())
    throw InputError(fmt::format("{} is not one of {}", in_quotes(text), fmt::join(names, ", ")));
  return found - names.begin();
}

Metric read_metric(Text text) {
  std::vector<std::string_view> names(metric_names.size());
  std::ranges::transform(metric_names, names.begin(), &MetricName::name);
  return static_cast<Metric>(read_choice(text, names));
}

double read_level(Text text, Unit unit) {
  if (unit == Unit::share) return settings::read_share(text);
  if (unit == Unit::celsius) return static_cast<double>(settings::read_whole(text, 0, 200));
  return unit == Unit::bytes ? static_cast<double>(parse_bytes(text).count) : parse_rate(text).count;
}

std::vector<std::string> read_urls(Text text) {
  std::vector<std::string> urls = settings::read_list(text);
  for (const std::string& url : urls) {
    if (!url.starts_with("http://") && !url.starts_with("https://"))
      throw InputError("each must start with http:// or https://");
  }
  return urls;
}

std::vector<std::string> read_rule_names(Text text, const std::vector<std::string_view>& known) {
  std::vector<std::string> names = settings::read_list(text);
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) == 0)
      throw InputError("there is no rule " + in_quotes(name) + did_you_mean(name, known));
  }
  return names;
}

std::vector<wire::Endpoint> read_sinks(Text text) {
  constexpr int trap_port = 162;
  std::vector<wire::Endpoint> sinks;
  for (const std::string& address : settings::read_list(text)) {
    if (sinks.emplace_back(wire::Endpoint::parse(address, trap_port)).is_unix())
      throw InputError(in_quotes(address) + " is not HOST or HOST:PORT");
  }
  return sinks;
}

}  // namespace

std::vector<std::string_view> Rules::names() const {
  std::vector<std::string_view> all{node_down_rule, filling_rule,    deadline_rule,
                                    stuck_rule,     gpu_failed_rule, anomaly_rule};
  for (const Threshold& threshold : thresholds) all.emplace_back(threshold.name);
  return all;
}

bool Rules::is_enabled(std::string_view rule) const {
  return std::ranges::find(disabled, rule) == disabled.end();
}

std::vector<settings::Key> keys_of(Settings& target) {
  Rules& rules = target.rules;
  const auto read_margin = [&rules](Text text) {
    rules.anomaly_margin = parse_number<double>(text).value_or(-1);
    if (rules.anomaly_margin < 0 || rules.anomaly_margin > 10)
      throw InputError("it must be a number from 0 to 10");
  };
  return {
      duration_key("alerts.interval", target.interval, Seconds{0.05}),
      duration_key("alerts.group_wait", rules.group_wait),
      duration_key("alerts.silent_for", rules.down_hold),
      duration_key("alerts.deadline_for", rules.deadline_hold),
      duration_key("alerts.disk_horizon", rules.disk_horizon, Seconds{1}),
      duration_key("alerts.disk_window", rules.disk_window, Seconds{1}),
      key("alerts.anomaly_margin", read_margin),
      key("alerts.disabled", [&rules](Text text) { rules.disabled = read_rule_names(text, rules.names()); }),
      key("alerts.webhooks", [&target](Text text) { target.webhooks = read_urls(text); }),
      key("alerts.trap_sinks", [&target](Text text) { target.trap_sinks = read_sinks(text); }),
      key("alerts.trap_community", [&target](Text text) { target.trap_community = text; })};
}

void add_threshold(Rules& rules, const settings::Section& section) {
  const auto given = [&](std::string_view name) {
    return std::ranges::count(section.settings, name, &settings::Setting::key) > 0;
  };
  if (!given("name") || !given("metric") || given("above") == given("below"))
    throw InputError(section.where, "a threshold needs a name, a metric, and one of above and below");
  Threshold rule{.above = given("above")};
  const auto level = [&rule](double& field) {
    return [&](Text text) { field = read_level(text, name_of(rule.metric).unit); };
  };
  const auto read_name = [&rule](Text text) {
    const std::vector<std::string_view> taken = Rules{.thresholds = {}}.names();
    if (text.empty() || text.find_first_of(" ,*?[") != std::string::npos ||
        std::ranges::count(taken, text) > 0)
      throw InputError("it must be one word, and not that of a built-in rule");
    rule.name = text;
  };
  const std::vector keys{key("name", read_name),
                         key("metric", [&](Text text) { rule.metric = read_metric(text); }),
                         key("above", level(rule.limit)),
                         key("below", level(rule.limit)),
                         key("clear", level(rule.clear)),
                         duration_key("for", rule.hold),
                         key("severity",
                             [&](Text text) {
                               rule.severity = static_cast<Severity>(
                                   read_choice(text, {severity_names.begin(), severity_names.end()}));
                             }),
                         key("nodes", [&](Text text) { rule.nodes = text; })};
  std::vector<settings::Setting> ordered =
      section.settings;  // the metric first, since it gives the levels their unit
  std::ranges::stable_sort(ordered, {}, [](const settings::Setting& each) { return each.key != "metric"; });
  settings::apply_settings(keys, ordered);
  if (!given("clear")) rule.clear = rule.limit * (rule.above ? 0.95 : 1.05);
  if (rule.above ? rule.clear > rule.limit : rule.clear < rule.limit)
    throw InputError(section.where, "clear must lie on the good side of the limit");
  std::erase_if(rules.thresholds, [&](const Threshold& other) { return other.name == rule.name; });
  rules.thresholds.push_back(std::move(rule));
}

}  // namespace blomers::alerts
