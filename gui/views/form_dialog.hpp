// A dialog whose fields become one request. If that fails, it stays open and shows the cause.
#pragma once

#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>

#include "gui/model/timeline.hpp"
#include "gui/remote/results.hpp"
#include "gui/views/widgets.hpp"

namespace blomers::gui {

/// It deletes itself when it closes.
class FormDialog : public QDialog {
  Q_OBJECT

 public:
  /// Makes the request, whose value says what was done. It may throw an Error at a bad field.
  using Send = std::function<void(Callback<QString>)>;

  FormDialog(QWidget* parent, const QString& title, const QString& accept_text);

  QFormLayout& form() { return *form_; }
  void on_accept(Send send) { send_ = std::move(send); }
  /// Adds a button that makes a request of its own, and shows the outcome without closing.
  QPushButton* add_button(const QString& text, Send send);
  void show_state(const QString& text, Tone tone) { state_->show_text(text, tone); }

  void accept() override;

 Q_SIGNALS:
  void succeeded(const QString& message);

 private:
  void request(const Send& send, const std::function<void(const QString&)>& on_success);

  Send send_;
  bool pending_ = false;
  QFormLayout* form_ = new QFormLayout;
  Banner* state_ = new Banner("form fault");
  QDialogButtonBox* buttons_ = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
};

/// Asks for two times, starting with `shown`.
void ask_for_span(QWidget* parent, Span shown, std::function<void(Span)> chosen);

}  // namespace blomers::gui
