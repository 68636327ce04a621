// The Sites view: this site's federation, and the jobs that it delegates or hosts.
#pragma once

#include "gui/charts/site_map.hpp"
#include "gui/views/poller.hpp"
#include "gui/views/view.hpp"

namespace blomers::gui {

class SitesView : public View {
 public:
  explicit SitesView(ViewContext& context);

  bool ready() const override { return federation_.answered(); }

 private:
  void show_federation();

  Poller<Federation> federation_;
  TableModel sites_{site_titles()};
  TableModel work_{delegation_titles()};

  QLabel* summary_ = make_label();
  SiteMap* map_ = new SiteMap;
  Table* work_table_ = new Table("delegations", work_);
  Notice* notice_ = nullptr;
};

}  // namespace blomers::gui
