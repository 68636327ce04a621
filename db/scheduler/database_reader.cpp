#include "db/scheduler/database_reader.hpp"

#include <utility>

#include "wire/answer_on.hpp"

namespace blomers::service {

void DatabaseReader::read(const wire::Call& call, std::function<void(db::Database&)> work) {
  answer_on(worker_, call, [this, work = std::move(work)](const std::stop_token&) {
    work(connection_ ? *connection_ : connection_.emplace(file_));
  });
}

}  // namespace blomers::service
