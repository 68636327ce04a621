// blomers devices: adding, testing, finding and removing the devices that agents poll by SNMP.
#include <fmt/format.h>

#include <memory>

#include "cli/commands/admin/commands.hpp"
#include "cli/output/device_tables.hpp"
#include "core/file.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace blomers::cli {
namespace {

/// Longer than the scheduler waits for the agent, so that its error is the one shown.
constexpr Seconds device_call_timeout{90};

/// The options of one of the commands, most of which are its method's parameters.
struct DeviceOptions {
  std::string agent;
  std::string target;
  std::vector<std::string> targets;
  Json login = Json::object();  ///< with "via"
  Json node = Json::object();   ///< what a device is added with
  Json range = Json::object();
  bool force = false;
  bool add = false;

  Json call(Session& session, const std::string& method, const Json& params) const {
    if (!agent.empty() && params.contains("via")) throw InputError("give --via or --agent, not both");
    if (agent.empty()) return session.scheduler().call(method, params, device_call_timeout);
    return wire::Client(wire::Target{wire::Endpoint::parse(agent, wire::agent_port)})
        .call(method, params, device_call_timeout);
  }

  Json with_login(Json params) const {
    params.update(login);
    return params;
  }

  Json add_device(Session& session, const std::string& address) const {
    Json params = with_login(node);
    params["address"] = address;
    if (force) params["force"] = true;
    return call(session, "devices.add", params);
  }
};

Command::Reader text_param(Json& params, const std::string& key) {
  return [&params, key](const std::string& text) {
    if (params.contains(key)) throw InputError("it is given twice");
    params[key] = text;
  };
}

Command::Reader duration_param(Json& params, const std::string& key) {
  return [&params, key](const std::string& text) { params[key] = parse_duration(text).count(); };
}

void declare_secret(const Command& command, Json& login, const std::string& flag, const std::string& key,
                    const std::string& what) {
  const auto read_first_line = [store = text_param(login, key)](const std::string& file) {
    const std::string content = read_text_file(file, kibibytes(64));
    const std::vector<std::string_view> lines = split(trim(content), "\n");
    if (lines.empty()) throw InputError({file}, "it holds no secret");
    store(std::string(trim(lines.front())));
  };
  command.option(flag + "-file", "FILE", read_first_line, "A file whose first line is " + what)
      .option(flag, "TEXT", text_param(login, key), "The same in place, where the process list shows it");
}

void declare_login(const Command& command, Json& login) {
  command.option("--snmp-version", "1|2c|3", text_param(login, "version"), "By default 2c, or 3 with --user");
  declare_secret(command, login, "--community", "community", "the community");
  command.option("--user", "NAME", text_param(login, "user"), "The SNMPv3 user")
      .option("--auth-protocol", "NAME", text_param(login, "auth_protocol"),
              "MD5, SHA, SHA-224, SHA-256, SHA-384 or SHA-512 (SHA)");
  declare_secret(command, login, "--auth-password", "auth_password", "the authentication password");
  command.option("--privacy-protocol", "NAME", text_param(login, "privacy_protocol"),
                 "DES, AES, AES-192, AES-256, AES-192-C or AES-256-C (AES)");
  declare_secret(command, login, "--privacy-password", "privacy_password", "the privacy password");
  command.option("--context", "NAME", text_param(login, "context"), "The SNMPv3 context")
      .option("--timeout", "TIME", duration_param(login, "timeout"), "For each try of a request")
      .option("--retries", "N", text_param(login, "retries"), "How often a request is repeated")
      .option("--via", "NODE", text_param(login, "via"), "The node whose agent polls, if several could");
}

void declare_node(const Command& command, Json& node) {
  command
      .option("--location,--site", "NAME", text_param(node, "site"),
              "Where it stands; by default as its agent")
      .option("--role", "ROLE", text_param(node, "role"), "monitor to take no work, or compute (monitor)")
      .option("--interval", "TIME", duration_param(node, "interval"),
              "Poll it at this period, from 1s; by default as its agent samples");
}

ExitStatus list_devices(Session& session, const DeviceOptions& options) {
  const Json result = options.call(session, "devices.list", Json::object());
  if (session.print_if_json(result)) return ExitStatus::done;
  const std::string table = device_table(member(result, "devices"));
  fmt::print("{}", table.empty() ? "No devices yet. Add one with \"blomers devices add\", or find them with "
                                   "\"blomers devices discover\".\n"
                                 : table);
  return ExitStatus::done;
}

ExitStatus add_one_device(Session& session, const DeviceOptions& options) {
  const Json added = options.add_device(session, options.target);
  if (session.print_if_json(added)) return ExitStatus::done;
  const std::string via = added.contains("via") ? ", polled by " + added.value("via", "") : "";
  fmt::print("{}\n", printable(fmt::format("added {} at {}{}, with the role {}", added.value("name", ""),
                                           added.value("address", ""), via, added.value("role", ""))));
  if (added.contains("error")) fmt::print(stderr, "It is down: {}\n", printable(added.value("error", "")));
  return ExitStatus::done;
}

ExitStatus test_device(Session& session, const DeviceOptions& options) {
  const bool has_credentials = options.login.contains("community") || options.login.contains("user");
  if (!has_credentials && !options.login.empty())
    throw InputError(
        "to test an address, give --community-file or --user; to test a device, give only its name");
  Json result;
  try {
    result = options.call(session, "devices.test",
                          options.with_login({{has_credentials ? "address" : "name", options.target}}));
  } catch (const wire::RpcError& error) {
    if (has_credentials || error.fault() != wire::Fault::not_found) throw;
    throw Error(fmt::format("{}. To test an address, give --community-file or --user", error.what()));
  }
  if (!session.print_if_json(result)) fmt::print("{}", describe_device_test(result));
  return member(result, "status") == "ok" ? ExitStatus::done : ExitStatus::failed;
}

ExitStatus remove_devices(Session& session, const DeviceOptions& options) {
  for (const std::string& name : options.targets) {
    options.call(session, "devices.remove", {{"name", name}});
    if (!session.json()) fmt::print("removed {}\n", printable(name));
  }
  session.print_if_json({{"removed", options.targets}});
  return ExitStatus::done;
}

/// All the parts of a discovery as one result.
Json probe_range(Session& session, const DeviceOptions& options) {
  Json params = options.with_login(options.range);
  params["range"] = fmt::format("{}", fmt::join(options.targets, ","));
  Json whole{{"devices", Json::array()}, {"refused", Json::array()}};
  while (true) {
    const Json part = options.call(session, "devices.discover", params);
    for (const char* list : {"devices", "refused"}) {
      for (const Json& device : member(part, list)) whole[list].push_back(device);
    }
    whole["total"] = member(part, "total");
    if (part.contains("via")) whole["via"] = member(part, "via");
    if (!part.contains("next")) return whole;
    params["offset"] = member(part, "next");
    fmt::print(stderr, "probed {} of {} addresses; {} found\n", part.value("next", 0), part.value("total", 0),
               whole["devices"].size());
  }
}

ExitStatus discover_devices(Session& session, const DeviceOptions& options) {
  if (!options.add && !options.node.empty())
    throw InputError("--location, --role and --interval go with --add");
  Json result = probe_range(session, options);
  std::size_t left = 0;
  for (Json& device : result["devices"]) {
    if (device.contains("known")) continue;
    try {
      if (options.add)
        device["name"] = member(options.add_device(session, device.value("address", "")), "name");
      device["added"] = options.add;
    } catch (const Error& error) {
      fmt::print(stderr, "{}\n", printable(error.what()));
    }
    left += member(device, "added") == true ? 0 : 1;
  }
  const ExitStatus status = options.add && left > 0 ? ExitStatus::failed : ExitStatus::done;
  if (session.print_if_json(result)) return status;
  fmt::print("{}", discovered_table(result["devices"]));
  for (const Json& device : result["refused"])
    fmt::print("{}\n",
               printable(fmt::format("{}: {}", device.value("address", ""), device.value("error", ""))));
  fmt::print("{} of the {} probed answered to these credentials.\n", result["devices"].size(),
             result.value("total", 0));
  if (!options.add && left > 0)
    fmt::print("Nothing was added. To add the new ones, repeat this with --add.\n");
  return status;
}

}  // namespace

void add_devices(Session& session) {
  const auto options = std::make_shared<DeviceOptions>();
  const auto finish = [&session, options](const Command& command,
                                          ExitStatus (*act)(Session&, const DeviceOptions&)) {
    command.option("--agent", "SOCKET", options->agent, "Ask this agent directly, with no scheduler")
        .action([&session, options, act] { return act(session, *options); });
  };
  const Command devices =
      session.command("devices", "List, add, test and find the devices that are polled by SNMP");
  finish(devices.example("blomers devices"), list_devices);
  finish(session.command(devices, "list", "List the devices").example("blomers devices list --json"),
         list_devices);

  const Command add = session.command(devices, "add", "Check that a device answers, and poll it from now on");
  add.argument("ADDRESS", options->target, "HOST, HOST:PORT or [IPV6]:PORT")
      .option("--name", "NODE", text_param(options->node, "name"), "By default its sysName")
      .flag("--force", options->force, "Add it even if it does not answer")
      .example("blomers devices add 192.0.2.7 --community-file community.txt --location hall --interval 1m")
      .example(
          "blomers devices add filer --user mon --auth-password-file auth.txt --privacy-password-file "
          "priv.txt");
  declare_node(add, options->node);
  declare_login(add, options->login);
  finish(add, add_one_device);

  const Command test =
      session.command(devices, "test", "Read a device once, and say what it gives or why it fails");
  test.argument("DEVICE", options->target, "The name of one that is polled, or an address with credentials")
      .example("blomers devices test core-switch")
      .example("blomers devices test 192.0.2.7 --community-file community.txt");
  declare_login(test, options->login);
  finish(test, test_device);

  finish(session.command(devices, "remove", "Stop polling a device, and forget its credentials")
             .argument("DEVICE", options->targets, "A name or an ID")
             .example("blomers devices remove core-switch"),
         remove_devices);

  const Command discover =
      session.command(devices, "discover", "Probe a range of addresses, and list what answers");
  const auto read_port = [options](const std::string& text) {
    options->range["port"] = parse_whole_number(text, 1, 65535);
  };
  const auto read_rate = [options](const std::string& text) {
    options->range["rate"] = parse_whole_number(text, 1, 100);
  };
  discover.argument("RANGE", options->targets, "192.0.2.0/24, 192.0.2.10-192.0.2.40 or one address")
      .option("--port", "PORT", read_port, "The UDP port (161)")
      .option("--rate", "N", read_rate, "Addresses to probe each second, up to 100 (20)")
      .flag("--add", options->add, "Also add the new ones")
      .example("blomers devices discover 192.0.2.0/24 --community-file community.txt");
  declare_node(discover, options->node);
  declare_login(discover, options->login);
  finish(discover, discover_devices);
}

}  // namespace blomers::cli
