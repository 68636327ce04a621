#include "gui/remote/call_queue.hpp"

#include <QCoreApplication>
#include <QEvent>

namespace blomers::gui {

void CallQueue::post(std::function<void()> work) {
  const std::scoped_lock lock(mutex_);
  calls_.push_back(std::move(work));
  QCoreApplication::postEvent(this, new QEvent(QEvent::User));  // Qt deletes it
}

void CallQueue::customEvent(QEvent* /*event*/) {
  std::unique_lock lock(mutex_);
  const std::function<void()> work = std::move(calls_.front());
  calls_.pop_front();
  lock.unlock();
  work();
}

}  // namespace blomers::gui
