// The sites that a scheduler knows, and the jobs delegated between them.
#pragma once

#include "gui/model/tables/node.hpp"

namespace blomers::gui {

struct Site {
  QString id;
  QString name;
  QString address;
  int hops = 0;  ///< from the site that is asked
  QStringList neighbours;
  int nodes = 0;
  Gauge cpu;
  int jobs = 0;
  int hosted = 0;
  int delegated = 0;
};

struct Delegation {
  QString job;
  QString user;
  QString from;  ///< a site's ID
  QString to;
  QString from_name;
  QString to_name;
  QString state;
  std::optional<double> since;
  std::optional<double> promised_end;

  bool open() const { return state == "proposed" || state == "accepted"; }
};

struct Federation {
  std::vector<Site> sites;
  std::vector<Delegation> work;
  int promises_kept = 0;
  int promises_broken = 0;
};

/// All the jobs that one site sent to another.
struct Flow {
  QString from;
  QString to;
  int open = 0;
  int done = 0;

  /// "2 jobs under way, 5 done".
  QString label() const;
};

std::vector<Flow> flows_of(const Federation& federation);
/// At most `most`: this site, those that it shares work with, and then the nearest.
std::vector<Site> nearest_sites(const Federation& federation, std::size_t most);

QStringList site_titles();
std::vector<Row> site_rows(const Federation& federation);
QStringList delegation_titles();
std::vector<Row> delegation_rows(const Federation& federation, double now);

QString summarise(const Federation& federation);

}  // namespace blomers::gui
