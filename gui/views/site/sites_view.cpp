#include "gui/views/site/sites_view.hpp"

namespace blomers::gui {

SitesView::SitesView(ViewContext& context)
    : View(context),
      federation_(
          session(), *this, [this](auto reply) { session().fetch_federation(std::move(reply)); },
          [this] { show_federation(); }) {
  QSplitter* const splitter = make_splitter(
      "sites splitter", Qt::Vertical, {{map_, 46}, {new Table("sites", sites_), 27}, {work_table_, 27}});
  QWidget* const body = make_column({summary_, splitter}, splitter);
  body->setObjectName("federation");
  notice_ = new Notice(body);
  set_content(body);
  connect(&session(), &Session::access_changed, this, &SitesView::show_federation);
  connect(work_table_, &Table::menu_wanted, this, [this](QMenu* menu, const QString& key) {
    const QString job = std::ranges::find(work_.rows(), key, &Row::key)->cells.front().text;
    menu->addAction("Find the &job", this, [this, job] { this->context().show_jobs(job); });
  });
}

void SitesView::show_federation() {
  Federation federation = federation_.value().value_or(Federation());
  summary_->setText(summarise(federation));
  sites_.replace(site_rows(federation));
  work_.replace(delegation_rows(federation, session().now()));
  work_table_->show_notice(
      federation.work.empty()
          ? "No job has been delegated. One that fits nowhere here, or would be late, is offered "
            "to the other sites."
          : "");
  map_->set_federation(std::move(federation));
  const QString missing =
      why_no_list("the other sites", federation_.value().has_value(), federation_.error());
  const bool alone = sites_.rowCount() == 1 && work_.rowCount() == 0;
  notice_->show_text(missing.isEmpty() && alone
                         ? "This site is in no federation.\n\nTo share work, name another site's "
                           "scheduler to this one with --peer."
                         : missing);
}

}  // namespace blomers::gui
