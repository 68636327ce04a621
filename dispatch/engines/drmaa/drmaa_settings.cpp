#include "dispatch/engines/drmaa/drmaa_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/text.hpp"
#include "dispatch/engines/host_name.hpp"

namespace blomers::dispatch {
namespace {

/// The words with which each request is made. A part is left out where the attempt has no such need.
struct Dialect {
  std::string_view names;  ///< any of which may be part of the system's name
  std::string_view node;
  std::string_view cores;
  std::string_view memory;
  std::string_view gpus;
};

// Each site names Grid Engine's resources for memory and GPUs itself.
constexpr std::array<Dialect, 5> dialects{{
    {"sge,oge,ogs,uge,grid engine", "-r n -l hostname={node}", " -pe smp {cores}"},
    {"torque", "-r n -l nodes={node}:ppn={cores}", "", " -l mem={memory}mb"},
    {"pbs", "-r n -l select=1:host={node}:ncpus={cores}", "", ":mem={memory}mb", ":ngpus={gpus}"},
    {"lsf", "-rn -m {node}", " -n {cores}"},
    {"condor", "requirements = Machine == \"{node}\"", "\nrequest_cpus = {cores}",
     "\nrequest_memory = {memory}", "\nrequest_gpus = {gpus}"},
}};

std::string default_pattern(std::string_view system, const orders::Order& order) {
  const std::string name = to_lower(system);
  for (const Dialect& dialect : dialects) {
    if (std::ranges::none_of(split(dialect.names, ","),
                             [&](std::string_view part) { return name.find(part) != std::string::npos; }))
      continue;
    return fmt::format("{}{}{}{}", dialect.node, order.cores > 1 ? dialect.cores : "",
                       order.memory.count > 0 ? dialect.memory : "", order.gpus > 0 ? dialect.gpus : "");
  }
  throw InputError(fmt::format("blomers does not know how to ask {} for a node; say how with --drmaa-native",
                               in_quotes(system)));
}

}  // namespace

std::string native_specification(const std::string& pattern, std::string_view system,
                                 const orders::Order& order) {
  const std::string& node = order.nodes.front();
  if (!is_host_name(node))
    throw InputError(in_quotes(node) + " is not a host name, so the batch system cannot be asked for it");
  const auto fill = [&](const std::string& text, const std::string& by_default) {
    try {
      return fmt::format(fmt::runtime(text), fmt::arg("node", node), fmt::arg("cores", order.cores),
                         fmt::arg("memory", (order.memory.count + mebibytes(1).count - 1) >> 20),
                         fmt::arg("gpus", order.gpus), fmt::arg("default", by_default));
    } catch (const fmt::format_error&) {
      throw InputError(
          "--drmaa-native: only {node}, {cores}, {memory}, {gpus} and {default} may be in braces");
    }
  };
  const bool has_default = pattern.find("{default}") != std::string::npos;
  return fill(pattern, has_default ? fill(default_pattern(system, order), "") : "");
}

}  // namespace blomers::dispatch
