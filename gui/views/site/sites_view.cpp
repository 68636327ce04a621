#include "gui/views/site/sites_view.hpp"

namespace blomers::gui {

SitesView::SitesView(ViewContext& context) : View(context) {
  QSplitter* const splitter = make_splitter(
      "sites splitter", Qt::Vertical, {{map_, 46}, {new Table("sites", sites_), 27}, {work_table_, 27}});
  QWidget* const body = make_column({summary_, splitter}, splitter);
  body->setObjectName("federation");
  notice_ = new Notice(body);
  set_content(body);
  connect(&session(), &Session::opened, this, [this] {
    pending_ = false;
    fault_.clear();
    receive({});
  });
  connect(&session(), &Session::access_changed, this, &SitesView::show_notice);
  connect(&session(), &Session::ticked, this, &SitesView::fetch);
}

bool SitesView::ready() const {
  return session().access().address.direct() || sites_.rowCount() > 0 || !fault_.isEmpty();
}

void SitesView::showEvent(QShowEvent* /*event*/) {
  fetch();
}

void SitesView::fetch() {
  if (!isVisible() || !session().access().online() || std::exchange(pending_, true)) return;
  session().fetch_federation([this](Result<Federation> result) {
    pending_ = false;
    fault_ = result.error;
    result.value ? receive(std::move(*result.value)) : show_notice();
  });
}

void SitesView::receive(Federation federation) {
  summary_->setText(summarise(federation));
  sites_.replace(site_rows(federation));
  work_.replace(delegation_rows(federation, session().now()));
  work_table_->show_notice(
      federation.work.empty()
          ? "No job has been delegated. One that fits nowhere here, or would be late, is offered "
            "to the other sites."
          : "");
  map_->set_federation(std::move(federation));
  show_notice();
}

void SitesView::show_notice() {
  const Access& access = session().access();
  if (access.address.direct()) {
    notice_->show_text("Agents know no other sites.\n\nFile > Connect opens a scheduler.");
  } else if (access.online() && !fault_.isEmpty()) {
    notice_->show_text("The sites cannot be listed: " + fault_);
  } else if (sites_.rowCount() == 0) {
    notice_->show_text(why_waiting());
  } else if (sites_.rowCount() == 1 && work_.rowCount() == 0) {
    notice_->show_text(
        "This site is in no federation.\n\nTo share work, name another site's scheduler to this one with "
        "--peer.");
  } else {
    notice_->show_text({});
  }
}

}  // namespace blomers::gui
