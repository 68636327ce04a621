// Keeps the answer to one request up to date while a widget is visible.
#pragma once

#include <QEvent>
#include <QWidget>

#include "gui/remote/session.hpp"

namespace blomers::gui {

/// It never has two requests for the same question under way.
template <class Value>
class Poller : public QObject {
 public:
  using Fetch = std::function<void(Callback<Value>)>;

  /// Asks at each of the session's ticks, but no more often than once a `period`. `changed` is called
  /// whenever the value or the error may have changed.
  Poller(Session& session, QWidget& viewer, Fetch fetch, std::function<void()> changed, Seconds period = {})
      : session_(session),
        viewer_(viewer),
        fetch_(std::move(fetch)),
        changed_(std::move(changed)),
        period_(period) {
    viewer.installEventFilter(this);
    connect(&session, &Session::opened, this, &Poller::restart);
    connect(&session, &Session::ticked, this, &Poller::poll);
  }

  /// The latest that has arrived; it stays if a later request fails.
  const std::optional<Value>& value() const { return value_; }
  /// Why the latest request failed.
  const QString& error() const { return error_; }
  bool answered() const { return value_ || !error_.isEmpty(); }

  /// For when the question has changed: forgets the answer, and asks again.
  void restart() {
    ++question_;
    pending_ = false;
    value_.reset();
    error_.clear();
    changed_();
    poll();
  }

 private:
  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    if (event->type() == QEvent::Show) poll();
    return false;
  }

  void poll() {
    const double now = session_.now();
    const bool due = !value_ || now < asked_ || now >= asked_ + period_.count();
    if (!due || pending_ || !viewer_.isVisible() || !session_.access().online()) return;
    pending_ = true;
    asked_ = now;
    fetch_([this, question = question_](Result<Value> result) {
      if (question != question_) return;
      pending_ = false;
      error_ = result.error;
      if (result.value) value_ = std::move(result.value);
      changed_();
    });
  }

  Session& session_;
  QWidget& viewer_;
  Fetch fetch_;
  std::function<void()> changed_;
  Seconds period_;
  std::optional<Value> value_;
  QString error_;
  double asked_ = 0;
  int question_ = 0;
  bool pending_ = false;
};

}  // namespace blomers::gui
