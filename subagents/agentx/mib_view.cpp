#include "subagents/agentx/mib_view.hpp"

#include "subagents/smi/conventions.hpp"
#include "subagents/smi/resource_tables.hpp"

namespace blomers::snmp {
namespace {

std::vector<Table> tables_of(const reports::SharedReport& report) {
  // A manager that polls values alone would take a stale report's for present ones.
  if (!report || report->status != reports::Status::ok) return {};
  return std::visit(
      [](const auto& values) -> std::vector<Table> {
        if constexpr (requires { mib_tables(values); }) return mib_tables(values);
        return {};
      },
      report->values);
}

}  // namespace

void MibView::refresh() {
  const reports::Snapshot latest = node_.latest.snapshot();
  for (const reports::Resource resource : node_.resources) {
    if (subtrees_[resource].report != latest[resource]) subtrees_[resource] = {latest[resource]};
  }
}

Value MibView::get(const Oid& name) {
  for (const reports::Resource resource : node_.resources) {
    if (!is_within(name, subtree_of(resource))) continue;
    if (tables(resource).empty()) return {Type::no_such_instance};
    for (const Table& table : tables(resource)) {
      if (Value value = table.get(name); value.type != Type::no_such_object) return value;
    }
  }
  return subagent_table(subagent_rows()).get(name);
}

const std::vector<Table>& MibView::tables(reports::Resource resource) {
  Subtree& subtree = subtrees_[resource];
  if (!subtree.tables) subtree.tables = tables_of(subtree.report);
  return *subtree.tables;
}

std::vector<SubagentRow> MibView::subagent_rows() const {
  const auto settings = node_.control.subagent_settings();
  std::vector<SubagentRow> rows;
  rows.reserve(node_.resources.size());
  for (const reports::Resource resource : node_.resources) {
    rows.push_back({resource, node_.name, subtrees_[resource].report, settings[resource]});
  }
  return rows;
}

std::optional<Varbind> MibView::after(const Oid& name) {
  for (const reports::Resource resource : node_.resources) {
    const Oid root = subtree_of(resource);
    if (name > root && !is_within(name, root)) continue;
    for (const Table& table : tables(resource)) {
      if (std::optional<Varbind> found = table.next(name)) return found;
    }
  }
  return subagent_table(subagent_rows()).next(name);
}

}  // namespace blomers::snmp
