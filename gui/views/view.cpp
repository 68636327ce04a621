#include "gui/views/view.hpp"

namespace blomers::gui {

Chart* View::chart() const {
  Chart* first = nullptr;
  for (Chart* candidate : findChildren<Chart*>()) {
    if (candidate->hasFocus()) return candidate;
    if (first == nullptr && candidate->isVisible()) first = candidate;
  }
  return first;
}

void View::start_search() {
  for (QLineEdit* field : findChildren<QLineEdit*>()) {
    if (!field->isVisible()) continue;
    field->selectAll();
    return field->setFocus();
  }
}

void View::set_content(QWidget* content) {
  auto* const layout = new QVBoxLayout(this);
  layout->setContentsMargins(8, 8, 8, 4);
  layout->addWidget(content);
}

QString View::why_no_nodes() const {
  if (!session().nodes()) return why_waiting();
  if (!session().nodes()->empty()) return {};
  return "This pool has no nodes yet.\n\nStart blomers-agent on each machine, and name it to the scheduler "
         "with --agent HOST:PORT, or invite it with Pool > Invite.";
}

QString View::why_no_list(const QString& things, bool arrived, const QString& error) const {
  if (session().access().address.direct())
    return QString("Only a scheduler knows %1.\n\nFile > Connect opens one.").arg(things);
  if (session().access().online() && !error.isEmpty())
    return QString("Cannot show %1: %2").arg(things, error);
  return arrived ? QString() : why_waiting();
}

QString View::why_waiting() const {
  const Access& access = session().access();
  if (!session().fault().isEmpty()) return "The " + access.address.title() + " says: " + session().fault();
  if (access.online() || !access.settled()) return "Waiting for the " + access.address.title() + "…";
  return "There is no connection to the " + access.address.title() +
         ".\n\nThis view fills in as soon as there is. File > Connect chooses another address.";
}

}  // namespace blomers::gui
