#include "gui/views/sites_view.hpp"

namespace blomers::gui {

SitesView::SitesView(Session& session) : View(session) {
  QSplitter* const splitter =
      make_splitter("sites splitter", Qt::Vertical,
                    {{map_, 46}, {new Table("sites", sorted_sites_), 27}, {work_table_, 27}});
  QWidget* const body = make_column({summary_, splitter}, splitter);
  body->setObjectName("community");
  notice_ = new Notice(body);
  fill_with(body);
  connect(&session, &Session::opened, this, [this] {
    awaited_ = false;
    fault_.clear();
    take({});
  });
  connect(&session, &Session::access_changed, this, &SitesView::show_notice);
  connect(&session, &Session::ticked, this, &SitesView::fetch);
}

bool SitesView::ready() const {
  return session().access().address.direct() || sites_.rowCount() > 0 || !fault_.isEmpty();
}

void SitesView::showEvent(QShowEvent* /*event*/) {
  fetch();
}

void SitesView::fetch() {
  if (!isVisible() || !session().access().online() || std::exchange(awaited_, true)) return;
  session().fetch_community([this](Answer<Federation> answer) {
    awaited_ = false;
    fault_ = answer.error;
    answer.value ? take(std::move(*answer.value)) : show_notice();
  });
}

void SitesView::take(Federation community) {
  summary_->setText(summarise(community));
  sites_.replace(site_rows(community));
  work_.replace(delegation_rows(community, session().now()));
  no_work_->say(community.work.empty()
                    ? "No job has moved. One that fits nowhere here, or would be late, is offered "
                      "to the other sites."
                    : "");
  map_->set_community(std::move(community));
  show_notice();
}

void SitesView::show_notice() {
  const Access& access = session().access();
  if (access.address.direct()) {
    notice_->say("Agents know no other sites.\n\nFile > Connect opens a scheduler.");
  } else if (access.online() && !fault_.isEmpty()) {
    notice_->say("The sites cannot be listed: " + fault_);
  } else if (sites_.rowCount() == 0) {
    notice_->say(why_waiting());
  } else if (sites_.rowCount() == 1 && work_.rowCount() == 0) {
    notice_->say(
        "This site stands alone.\n\nTo share work, name another site's scheduler to this one with --peer.");
  } else {
    notice_->say({});
  }
}

}  // namespace blomers::gui
