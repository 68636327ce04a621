#include "gui/remote/call_queue.hpp"

#include <QCoreApplication>
#include <QEvent>

namespace blomers::gui {

void Mailbox::post(std::function<void()> work) {
  const std::scoped_lock lock(mutex_);
  letters_.push_back(std::move(work));
  QCoreApplication::postEvent(this, new QEvent(QEvent::User));  // Qt deletes it
}

void Mailbox::customEvent(QEvent* /*event*/) {
  std::unique_lock lock(mutex_);
  const std::function<void()> work = std::move(letters_.front());
  letters_.pop_front();
  lock.unlock();
  work();
}

}  // namespace blomers::gui
