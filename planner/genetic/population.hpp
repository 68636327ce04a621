// The individuals of one island, with tournament selection and niching for diversity.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "core/random.hpp"

namespace blomers::planner {

template <class Member>
class Population {
 public:
  using Genome = decltype(Member::genome);

  explicit Population(std::size_t capacity) : capacity_(capacity) {}

  std::size_t size() const { return members_.size(); }
  const Member& best() const { return members_.front(); }
  const std::vector<Member>& members() const { return members_; }

  /// Two parents, which differ if there are two members. The first wins a binary tournament.
  std::pair<const Genome&, const Genome&> select(Random& random) const {
    const std::size_t first = std::min(random.below(size()), random.below(size()));
    const std::size_t second = (first + 1 + random.below(std::max<std::size_t>(size() - 1, 1))) % size();
    return {members_[first].genome, members_[second].genome};
  }

  /// A newcomer must be as good as all within `niche_radius` of it, and then replaces them. Alone in its
  /// niche, it takes a free place or that of the worst.
  template <class Distance>
  void admit(Member newcomer, double niche_radius, Distance distance) {
    if (size() == capacity_ && members_.back().cost < newcomer.cost) return;
    std::vector<std::size_t> rivals;
    for (std::size_t i = 0; i < size(); ++i) {
      if (distance(members_[i].genome, newcomer.genome) >= niche_radius) continue;
      if (members_[i].cost < newcomer.cost) return;
      rivals.push_back(i);
    }
    if (rivals.empty() && size() == capacity_) rivals.push_back(size() - 1);
    for (; !rivals.empty(); rivals.pop_back()) members_.erase(members_.begin() + rivals.back());
    const auto place = std::partition_point(
        members_.begin(), members_.end(), [&](const Member& member) { return member.cost < newcomer.cost; });
    members_.insert(place, std::move(newcomer));
  }

  /// The mean distance from each member to the next, which estimates that between any two.
  template <class Distance>
  double spread(Distance distance) const {
    double sum = 0;
    for (std::size_t i = 1; i < size(); ++i) sum += distance(members_[i - 1].genome, members_[i].genome);
    return size() > 1 ? sum / static_cast<double>(size() - 1) : 0;
  }

  /// Keeps only the best member.
  void restart(std::size_t capacity) {
    members_.erase(members_.begin() + 1, members_.end());
    capacity_ = capacity;
  }

 private:
  std::size_t capacity_;
  std::vector<Member> members_;  ///< Best first.
};

}  // namespace blomers::planner
