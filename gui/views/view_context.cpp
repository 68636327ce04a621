#include "gui/views/view_context.hpp"

#include <QMessageBox>

#include "gui/views/form_dialog.hpp"

namespace blomers::gui {

void ViewContext::perform(const Action& action) {
  if (const QString refusal = refusal_of(action); !refusal.isEmpty()) return report(refusal, Tone::warning);
  report({});
  if (action.open) return action.open();
  action.question.isEmpty() ? send(action) : confirm(action);
}

void ViewContext::add_to(QMenu& menu, const Action& action) {
  QAction* const entry = menu.addAction(action.title, this, [this, action] { perform(action); });
  if (const QString refusal = refusal_of(action); !refusal.isEmpty()) {
    entry->setEnabled(false);
    entry->setToolTip(plain_tooltip(refusal));
    menu.setToolTipsVisible(true);
  }
}

QPushButton* ViewContext::button_for(const QString& text, std::function<Action()> make) {
  QPushButton* const button = make_button(text);
  connect(button, &QPushButton::clicked, this, [this, action = std::move(make)] { perform(action()); });
  return button;
}

void ViewContext::open(FormDialog* dialog) {
  connect(dialog, &FormDialog::succeeded, this, [this](const QString& message) {
    report(message);
    session_.refresh();
  });
  dialog->open();
}

bool ViewContext::permits(wire::Role role, const QString& description) {
  const QString refusal = session_.access().refusal(role, description);
  report(refusal, Tone::warning);
  return refusal.isEmpty();
}

QString ViewContext::refusal_of(const Action& action) const {
  const QString refusal = session_.access().refusal(action.role, action.description);
  return refusal.isEmpty() ? action.refusal : refusal;
}

void ViewContext::confirm(const Action& action) {
  auto* const box =
      new QMessageBox(QMessageBox::Warning, "This cannot be undone", {}, QMessageBox::NoButton, &window_);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->setTextFormat(Qt::PlainText);
  box->setText(action.question);
  QPushButton* const yes = box->addButton(QString(action.title).remove("…"), QMessageBox::DestructiveRole);
  yes->setObjectName("confirm");
  QPushButton* const no = box->addButton("Go &back", QMessageBox::RejectRole);
  no->setObjectName("decline");
  box->setDefaultButton(no);
  connect(yes, &QPushButton::clicked, this, [this, action] { send(action); });
  // The question was about the pool that was open then.
  connect(&session_, &Session::opened, box, &QMessageBox::reject);
  box->open();
}

void ViewContext::send(const Action& action) {
  if (action.slow) report("Trying to " + action.description + "…", Tone::plain);
  action.send([this, description = action.description](const Result<QString>& result) {
    result.value ? report(*result.value)
                 : report(QString("Could not %1: %2").arg(description, result.error), Tone::bad);
    session_.refresh();
  });
}

}  // namespace blomers::gui
