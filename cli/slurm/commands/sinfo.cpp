// sinfo: lists the partitions and their nodes.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cli/slurm/invocation.hpp"
#include "cli/slurm/node_fields.hpp"
#include "core/text.hpp"
#include "planner/slurm/ranges.hpp"

namespace blomers::slurm {
namespace {

constexpr std::string_view sinfo_usage = R"([OPTION...]
  -N, --Node           -l, --long           -s, --summarize      -R, --list-reasons  -h, --noheader
  -n, --nodes=NODES    -p, --partition=NAMES  -t, --states=STATES  -d, --dead          -r, --responding
  -o, --format=FORMAT  -O, --Format=FIELDS  -S, --sort=KEYS      -e, --exact)";

std::string usual_node_format(const Options& options) {
  const bool is_long = options.has("long");
  if (options.has("summarize")) return "%#9P %.5a %.10l %.16F %N";
  if (options.has("list-reasons")) return is_long ? "%20E %12u %19H %6t %N" : "%20E %9u %19H %N";
  if (options.has("Node"))
    return is_long ? "%#9N %.6D %.9P %.11T %4c %.8z %.6m %.8d %.6w %.8f %20E" : "%#9N %.6D %.9P %6t";
  if (is_long) return "%#9P %.5a %.10l %.10s %.4r %.8h %.10g %.6D %.11T %N";
  return variable("SINFO_FORMAT").empty() ? "%#9P %.5a %.10l %.6D %.6t %N" : variable("SINFO_FORMAT");
}

void filter_nodes(std::vector<Row>& rows, const Options& options) {
  const Words nodes = options.read("nodes", expand_hosts).value_or(Words());
  const Words partitions = options.list("partition");
  const Words states = options.list("states");
  const bool dead = options.has("dead");
  const bool responding = options.has("responding");
  const bool with_reason = options.has("list-reasons");
  std::erase_if(rows, [&](const Row& row) {
    const auto is_its_state = [&row](const std::string& state) {
      const std::string wanted = to_lower(state);
      return wanted == "all" || row.at("statelong").starts_with(wanted) || row.at("statecompact") == wanted;
    };
    const bool is_down = row.at("statelong") == "down*";
    return (!nodes.empty() && std::ranges::count(nodes, row.at("nodehost")) == 0) ||
           (!partitions.empty() && std::ranges::count(partitions, row.at("partitionname")) == 0) ||
           (!states.empty() && std::ranges::none_of(states, is_its_state)) || (is_down ? responding : dead) ||
           (with_reason && row.at("reason") == "none");
  });
}

/// Nodes share a line if they are alike in all that is shown, but for what can be merged.
std::vector<Row> group_nodes(const std::vector<Row>& rows, const std::vector<Column>& columns,
                             const Options& options) {
  const bool by_node = options.has("Node");
  const bool exact = options.has("exact");
  std::map<Words, std::size_t> positions;
  std::vector<std::vector<const Row*>> groups;
  std::set<std::pair<std::size_t, std::string>> members;
  for (const Row& row : rows) {
    Words key;
    if (by_node) key = {row.at("nodehost"), row.at("partition")};
    for (const Column& column : columns) {
      if (column.field == nullptr || !row.contains(column.field->name)) continue;
      const std::string_view field = column.field->name;
      if (!is_mergeable(field) || (exact && (field == "cpus" || field == "memory" || field == "disk")))
        key.push_back(row.at(field));
    }
    const std::size_t position = positions.emplace(std::move(key), groups.size()).first->second;
    groups.resize(std::max(groups.size(), position + 1));
    if (members.emplace(position, row.at("nodehost")).second) groups[position].push_back(&row);
  }
  std::vector<Row> merged(groups.size());
  std::ranges::transform(groups, merged.begin(), merge_nodes);
  return merged;
}

}  // namespace

int sinfo(Invocation& call) {
  Options options(
      "a,all M,clusters= d,dead e,exact federation o,format= O,Format= help hide i,iterate= R,list-reasons "
      "local l,long "
      "noconvert N,Node n,nodes= h,noheader p,partition= T,reservation r,responding S,sort= t,states= "
      "s,summarize usage "
      "v,verbose V,version");
  options.parse(call.words(), Options::Operands::anywhere);
  if (call.explain(options, sinfo_usage)) return 0;
  std::ignore = options.has("all federation hide local noconvert verbose");
  Words unknown;
  const std::string format = options.text("format", usual_node_format(options));
  const std::vector<Column> columns = options.has("Format")
                                          ? parse_long_format(options.text("Format"), node_fields(), unknown)
                                          : parse_short_format(format, node_fields(), unknown);
  for (const std::string& name : unknown) call.report_error("Invalid node format specification: " + name);
  std::vector<Row> rows = node_rows(call.queue());
  filter_nodes(rows, options);
  rows = group_nodes(rows, columns, options);
  sort_rows(rows, options.text("sort", options.has("Node") ? "N" : ""), node_fields());
  const bool with_header = !options.has("noheader");
  call.warn(options.warnings());
  fmt::print("{}{}", with_header && options.has("long") ? date_line() : "",
             table_text(columns, rows, with_header));
  return 0;
}

}  // namespace blomers::slurm
