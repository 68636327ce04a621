#include "gui/views/form_dialog.hpp"

#include <QPointer>

#include "core/error.hpp"

namespace blomers::gui {

FormDialog::FormDialog(QWidget* parent, const QString& title, const QString& accept_text) : QDialog(parent) {
  setWindowTitle(title);
  setAttribute(Qt::WA_DeleteOnClose);
  setMinimumWidth(fontMetrics().height() * 30);
  buttons_->button(QDialogButtonBox::Ok)->setText(accept_text);
  buttons_->button(QDialogButtonBox::Ok)->setObjectName("accept");
  buttons_->button(QDialogButtonBox::Cancel)->setObjectName("reject");
  auto* const layout = new QVBoxLayout(this);
  layout->addLayout(form_, 1);
  layout->addWidget(state_);
  layout->addWidget(buttons_);
  connect(buttons_, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons_, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

QPushButton* FormDialog::add_button(const QString& text, Send send) {
  QPushButton* const button = make_button(text);
  button->setAutoDefault(false);
  buttons_->addButton(button, QDialogButtonBox::ResetRole);
  connect(button, &QPushButton::clicked, this, [this, work = std::move(send)] {
    request(work, [this](const QString& message) { show_state(message, Tone::good); });
  });
  return button;
}

void FormDialog::accept() {
  request(send_, [this](const QString& message) {
    Q_EMIT succeeded(message);
    QDialog::accept();
  });
}

void FormDialog::request(const Send& send, const std::function<void(const QString&)>& on_success) {
  if (std::exchange(pending_, true)) return;
  const auto finish = [dialog = QPointer(this), on_success](const Result<QString>& result) {
    if (dialog == nullptr) return;
    dialog->pending_ = false;
    result.value ? on_success(*result.value) : dialog->show_state(capitalised(result.error), Tone::bad);
  };
  show_state("Waiting for the answer…", Tone::plain);
  try {
    send(finish);
  } catch (const Error& fault) {
    finish({.error = to_qt(fault.what())});
  }
}

void ask_for_span(QWidget* parent, Span shown, std::function<void(Span)> chosen) {
  auto* const dialog = new FormDialog(parent, "Choose a period", "&Show");
  QDateTimeEdit* const from = make_time_field("span from", shown.from);
  QDateTimeEdit* const to = make_time_field("span to", shown.to);
  dialog->setMinimumWidth(0);
  dialog->form().addRow("&From", from);
  dialog->form().addRow("&To", to);
  dialog->on_accept([from, to, show = std::move(chosen)](const Callback<QString>& reply) {
    if (time_in(*to) <= time_in(*from)) throw InputError("the period must end after it begins");
    show({time_in(*from), time_in(*to)});
    reply({QString()});
  });
  dialog->open();
}

}  // namespace blomers::gui
