#include "gui/connect_dialog.hpp"

#include <QDialogButtonBox>
#include <QFormLayout>

#include "core/error.hpp"
#include "gui/model/format.hpp"

namespace blomers::gui {

ConnectDialog::ConnectDialog(QWidget* parent, const Address& current,
                             std::function<void(const Address&)> open)
    : QDialog(parent), open_(std::move(open)) {
  setWindowTitle("Connect");
  setAttribute(Qt::WA_DeleteOnClose);
  setMinimumWidth(fontMetrics().height() * 30);
  auto* const buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
  buttons->button(QDialogButtonBox::Ok)->setText("Connect");
  auto* const form = new QFormLayout(this);
  form->addRow(to_scheduler_);
  form->addRow("A&ddress", server_);
  form->addRow("&Token", token_);
  form->addRow(
      "", make_label("On its control.sock, the scheduler knows who you are. On a port, you can only read,"
                     " unless you give a token or have run \"blomers join\"."));
  form->addRow(to_agents_);
  form->addRow("Add&resses", agents_);
  form->addRow(fault_);
  form->addRow(buttons);
  token_->setEchoMode(QLineEdit::Password);
  server_->setText(current.server);
  agents_->setText(current.direct() ? current.agents.join(", ") : "127.0.0.1:7470");

  const auto enable_fields = [this] {
    server_->setEnabled(!to_agents_->isChecked());
    token_->setEnabled(!to_agents_->isChecked());
    agents_->setEnabled(to_agents_->isChecked());
  };
  (current.direct() ? to_agents_ : to_scheduler_)->setChecked(true);
  (current.direct() ? agents_ : server_)->setFocus();
  enable_fields();
  connect(to_agents_, &QRadioButton::toggled, this, enable_fields);
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

void ConnectDialog::accept() {
  Address address;
  if (to_agents_->isChecked()) {
    for (const QString& agent : agents_->text().split(',')) address.agents << agent.trimmed();
    address.agents.removeAll("");
  } else {
    address = {.server = server_->text().trimmed(), .token = token_->text().trimmed()};
  }
  if (address.empty()) return fault_->show_text("Give an address.", Tone::bad);
  try {
    open_(address);
    QDialog::accept();
  } catch (const Error& fault) {
    fault_->show_text(to_qt(fault.what()), Tone::bad);
  }
}

}  // namespace blomers::gui
