#include "scheduler/standby/pairing/backlog.hpp"

#include <utility>

namespace blomers::standby {

void Backlog::append(std::string bytes) {
  end_ += bytes.size();
  pieces_.push_back(std::move(bytes));
}

std::string Backlog::front(std::size_t most) const {
  std::string bytes;
  std::size_t skipped = dropped_;
  for (auto piece = pieces_.begin(); piece != pieces_.end() && bytes.size() < most; ++piece)
    bytes.append(*piece, std::exchange(skipped, 0), most - bytes.size());
  return bytes;
}

void Backlog::drop_before(Position position) {
  dropped_ += position - std::exchange(begin_, position);
  for (; !pieces_.empty() && dropped_ >= pieces_.front().size(); pieces_.pop_front())
    dropped_ -= pieces_.front().size();
}

}  // namespace blomers::standby
