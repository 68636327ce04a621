// Asks for a scheduler and a token, or for some agents.
#pragma once

#include <QDialog>
#include <QRadioButton>
#include <functional>

#include "gui/model/access.hpp"
#include "gui/views/widgets.hpp"

namespace blomers::gui {

class ConnectDialog : public QDialog {
 public:
  /// The dialog stays open, with the cause, if `open` throws an Error.
  ConnectDialog(QWidget* parent, const Address& current, std::function<void(const Address&)> open);

  void accept() override;

 private:
  std::function<void(const Address&)> open_;
  QRadioButton* to_scheduler_ = new QRadioButton("To a &scheduler: its nodes, jobs and plan");
  QRadioButton* to_agents_ = new QRadioButton("Directly to &agents: only their nodes");
  QLineEdit* server_ = make_field("server", "HOST:PORT, or the path of control.sock");
  QLineEdit* token_ = make_field("token", "Optional, and not remembered");
  QLineEdit* agents_ = make_field("agents", "HOST:PORT or a socket, separated by commas");
  Banner* fault_ = new Banner("address fault");
};

}  // namespace blomers::gui
