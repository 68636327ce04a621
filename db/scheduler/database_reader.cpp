#include "db/scheduler/database_reader.hpp"

#include <utility>

namespace blomers::service {

void DatabaseReader::read(const wire::Call& call, std::function<void(db::Database&)> work) {
  const bool taken = worker_.submit([this, call, work = std::move(work)](const std::stop_token&) {
    call.attempt([&] { work(connection_ ? *connection_ : connection_.emplace(file_)); });
  });
  if (!taken) call.fail(wire::Fault::unavailable, "too many such requests are waiting; try again");
}

}  // namespace blomers::service
