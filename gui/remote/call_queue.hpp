// Work that any thread hands to the thread that made this object.
#pragma once

#include <QObject>
#include <deque>
#include <functional>
#include <mutex>

namespace blomers::gui {

/// Qt's queued calls do the same, but under a lock that the thread sanitizer cannot see.
class Mailbox : public QObject {
 public:
  void post(std::function<void()> work);

 private:
  void customEvent(QEvent* event) override;

  std::mutex mutex_;
  std::deque<std::function<void()>> letters_;  ///< one for each event on its way
};

}  // namespace blomers::gui
