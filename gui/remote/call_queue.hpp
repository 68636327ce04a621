// Runs functions, posted from any thread, on the thread that made this object.
#pragma once

#include <QObject>
#include <deque>
#include <functional>
#include <mutex>

namespace blomers::gui {

/// Qt's queued calls do the same, but under a lock that the thread sanitizer cannot see.
class CallQueue : public QObject {
 public:
  void post(std::function<void()> work);

 private:
  void customEvent(QEvent* event) override;

  std::mutex mutex_;
  std::deque<std::function<void()>> calls_;  ///< one for each posted event
};

}  // namespace blomers::gui
