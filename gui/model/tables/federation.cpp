#include "gui/model/tables/federation.hpp"

#include <QSet>
#include <algorithm>
#include <map>

namespace blomers::gui {
namespace {

Cell delegation_state_cell(const Delegation& work) {
  if (work.state == "failed") return {"✕ failed", Tone::bad};
  if (work.state == "returned") return {"▲ returned", Tone::warning};
  return {work.state, work.open() ? Tone::good : Tone::absent};
}

}  // namespace

QString Flow::label() const {
  if (open == 0) return counted(done, "job") + " done";
  return counted(open, "job") + " under way" + (done > 0 ? QString(", %1 done").arg(done) : "");
}

std::vector<Flow> flows_of(const Federation& federation) {
  std::map<std::pair<QString, QString>, Flow> by_ends;
  for (const Delegation& work : federation.work) {
    if (!work.open() && work.state != "done") continue;
    Flow& flow = by_ends.try_emplace({work.from, work.to}, Flow{work.from, work.to}).first->second;
    ++(work.open() ? flow.open : flow.done);
  }
  std::vector<Flow> flows;
  flows.reserve(by_ends.size());
  for (const auto& [ends, flow] : by_ends) flows.push_back(flow);
  return flows;
}

std::vector<Site> nearest_sites(const Federation& federation, std::size_t most) {
  QSet<QString> partners;
  for (const Flow& flow : flows_of(federation)) partners << flow.from << flow.to;
  std::vector<Site> sites = federation.sites;
  std::ranges::sort(sites, {}, [&](const Site& site) {
    return std::tuple(site.hops > 0, !partners.contains(site.id), site.hops, natural_key(site.name));
  });
  sites.resize(std::min(sites.size(), most));
  std::ranges::sort(sites, {}, [](const Site& site) { return std::pair(site.hops, natural_key(site.name)); });
  return sites;
}

QStringList site_titles() {
  return {"Site", "Distance", "Nodes", "Cores free", "Jobs", "Hosted", "Delegated", "Address"};
}

std::vector<Row> site_rows(const Federation& federation) {
  std::vector<Row> rows;
  for (const Site& site : nearest_sites(federation, federation.sites.size())) {
    rows.push_back({site.id,
                    {{site.name},
                     {site.hops == 0 ? "here" : counted(site.hops, "hop"), Tone::plain, site.hops},
                     number_cell(site.nodes, Unit::count),
                     gauge_cell(site.cpu, Unit::cores),
                     number_cell(site.jobs, Unit::count),
                     number_cell(site.hosted, Unit::count),
                     number_cell(site.delegated, Unit::count),
                     {site.address}}});
  }
  return rows;
}

QStringList delegation_titles() {
  return {"Job", "From", "To", "State", "Since", "Promised end", "User"};
}

std::vector<Row> delegation_rows(const Federation& federation, double now) {
  std::vector<Delegation> all = federation.work;
  std::ranges::stable_sort(all, std::greater(),
                           [](const Delegation& work) { return std::pair(work.open(), work.since); });
  std::vector<Row> rows;
  rows.reserve(all.size());
  for (const Delegation& work : all) {
    rows.push_back({QStringList{work.from, work.to, work.user, work.job}.join('\n'),
                    {{work.job},
                     {work.from_name},
                     {work.to_name},
                     delegation_state_cell(work),
                     time_cell(work.since, now),
                     time_cell(work.promised_end, now),
                     {work.user}}});
  }
  return rows;
}

QString summarise(const Federation& federation) {
  QString text = counted(std::ssize(federation.sites), "site") + ", " +
                 counted(std::ranges::count_if(federation.work, &Delegation::open), "job") + " delegated";
  if (federation.promises_kept + federation.promises_broken > 0)
    text += QString("; %1 kept, %2 broken")
                .arg(counted(federation.promises_kept, "promise"))
                .arg(federation.promises_broken);
  return text;
}

}  // namespace blomers::gui
