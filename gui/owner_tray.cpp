#include "gui/owner_tray.hpp"

#include <QApplication>
#include <QPainter>

#include "gui/charts/colours.hpp"

namespace blomers::gui {
namespace {

/// A disc with a number or a sign, which can be told apart without its colour.
QIcon draw_tray_icon(const QString& sign, const QColor& colour) {
  constexpr int side = 64;
  QPixmap picture(side, side);
  picture.fill(Qt::transparent);
  QPainter painter(&picture);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(colour);
  painter.drawEllipse(picture.rect().adjusted(2, 2, -2, -2));
  QFont font = painter.font();
  font.setBold(true);
  font.setPixelSize(sign.size() > 2 ? 24 : 36);
  painter.setFont(font);
  painter.setPen(text_colour_on(colour));
  painter.drawText(picture.rect(), Qt::AlignCenter, sign);
  painter.end();
  return picture;
}

QString describe_owner_status(const OwnerStatus& status) {
  const QString tasks = counted(std::ssize(status.tasks), "task");
  if (!status.pause.isEmpty())
    return "Paused " + status.pause + (status.tasks.empty() ? "" : ", with " + tasks) + '.';
  return status.tasks.empty() ? "The pool runs nothing on this machine."
                              : "The pool runs " + tasks + " on this machine.";
}

}  // namespace

OwnerTray::OwnerTray(const Clock& clock, QString agent, Seconds period)
    : session_(clock, period), agent_(std::move(agent)) {
  setWindowTitle("Blomers on this machine");
  state_->setObjectName("owner state");
  auto* const lengths = new QMenu(this);
  add_pauses(*lengths);
  pause_->setMenu(lengths);
  table_->stretch_column(0);
  table_->setColumnHidden(rows_.columnCount() - 1, true);  // only a scheduler expects an end
  auto* const layout = new QVBoxLayout(this);
  layout->addWidget(make_row({state_, pause_, resume_}, state_));
  layout->addWidget(refusal_);
  layout->addWidget(table_, 1);
  resize(fontMetrics().height() * 40, fontMetrics().height() * 20);
  icon_.setContextMenu(&menu_);
  show_status({.error = state_->text()});

  connect(resume_, &QPushButton::clicked, this, [this] { change("owner.resume", {}); });
  connect(&icon_, &QSystemTrayIcon::activated, this, [this](QSystemTrayIcon::ActivationReason reason) {
    if (reason == QSystemTrayIcon::Trigger) setVisible(!isVisible());
  });
  connect(&session_, &Session::ticked, this, &OwnerTray::poll);
}

void OwnerTray::start() {
  icon_.show();  // it appears whenever a tray does
  const bool has_tray = QSystemTrayIcon::isSystemTrayAvailable();
  QApplication::setQuitOnLastWindowClosed(!has_tray);
  setVisible(!has_tray);
  poll();
}

void OwnerTray::poll() {
  if (std::exchange(polling_, true)) return;
  ask_as_owner(session_, agent_, "owner.status", {},
               [this, seen = changes_](const Result<OwnerStatus>& result) {
                 polling_ = false;
                 if (seen == changes_) show_status(result);
               });
}

void OwnerTray::change(const std::string& method, std::optional<Seconds> length) {
  ask_as_owner(session_, agent_, method, length, [this](const Result<OwnerStatus>& result) {
    ++changes_;
    refusal_->show_text(result.value ? "" : "Nothing was changed: " + result.error, Tone::bad);
    result.value ? show_status(result) : show();
  });
}

void OwnerTray::show_status(const Result<OwnerStatus>& result) {
  status_ = result.value;
  const OwnerStatus status = status_.value_or(OwnerStatus());
  const bool paused = !status.pause.isEmpty();
  state_->setText(status_ ? describe_owner_status(status) : capitalised(result.error));
  rows_.replace(node_task_rows(status.tasks, session_.now()));
  pause_->setEnabled(status_.has_value());
  resume_->setEnabled(paused);
  // Some desktops close a menu whose entries are replaced, so it is left alone while nothing changes.
  QString look = state_->text();
  for (const NodeTask& task : status.tasks) look += task.key();
  if (std::exchange(look_, look) == look) return;
  icon_.setToolTip("Blomers: " + state_->text());
  icon_.setIcon(!status_ ? draw_tray_icon("?", 0x8a9099)
                : paused ? draw_tray_icon("II", 0xf7d154)
                         : draw_tray_icon(QString::number(status.tasks.size()),
                                          status.tasks.empty() ? 0x8a9099 : 0x1f6fb2));
  fill_menu();
}

void OwnerTray::fill_menu() {
  constexpr int most_listed = 8;
  const auto add_line = [this](const QString& text) {
    const QString line =
        fontMetrics().elidedText(text.simplified(), Qt::ElideRight, fontMetrics().height() * 28);
    menu_.addAction(QString(line).replace('&', "&&"), this, &QWidget::show);
  };
  menu_.clear();
  add_line(state_->text());
  for (int row = 0; row < std::min(rows_.rowCount(), most_listed); ++row)
    add_line(QString("%1, for %2").arg(rows_.rows()[row].cells[0].text, rows_.rows()[row].cells[1].text));
  menu_.addSeparator();
  if (status_) add_pauses(menu_);
  if (resume_->isEnabled()) menu_.addAction("&Resume", resume_, &QPushButton::click);
  menu_.addSeparator();
  menu_.addAction("&Quit", qApp, &QApplication::quit);
}

void OwnerTray::add_pauses(QMenu& menu) {
  for (const int hours : {1, 4, 12})
    menu.addAction("Pause for " + counted(hours, "hour"), this,
                   [this, hours] { change("owner.pause", std::chrono::hours{hours}); });
  menu.addAction("&Pause until I resume", this, [this] { change("owner.pause", {}); });
}

}  // namespace blomers::gui
