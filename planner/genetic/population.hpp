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

  Population(std::size_t capacity, double niche_radius) : capacity_(capacity), niche_radius_(niche_radius) {}

  std::size_t size() const { return members_.size(); }
  const Member& best() const { return members_.front(); }

  /// Two parents, which differ if there are two members. The first wins a binary tournament.
  std::pair<const Genome&, const Genome&> select(Random& random) const {
    const std::size_t first = std::min(random.below(size()), random.below(size()));
    const std::size_t second = (first + 1 + random.below(std::max<std::size_t>(size() - 1, 1))) % size();
    return {members_[first].genome, members_[second].genome};
  }

  /// A newcomer must be as good as all in its niche, and then replaces them. Alone in its niche, it
  /// takes a free place or that of the worst. Returns whether the population improved.
  template <class Distance>
  bool admit(Member newcomer, Distance distance) {
    if (size() == capacity_ && members_.back().cost < newcomer.cost) return false;
    std::vector<std::size_t> rivals;
    for (std::size_t i = 0; i < size(); ++i) {
      if (distance(members_[i].genome, newcomer.genome) >= niche_radius_) continue;
      if (members_[i].cost < newcomer.cost) return false;
      rivals.push_back(i);
    }
    if (rivals.empty() && size() == capacity_) rivals.push_back(size() - 1);
    const bool gained = rivals.empty() || newcomer.cost < members_[rivals.front()].cost;
    for (; !rivals.empty(); rivals.pop_back()) members_.erase(members_.begin() + rivals.back());
    const auto place = std::partition_point(
        members_.begin(), members_.end(), [&](const Member& member) { return member.cost < newcomer.cost; });
    members_.insert(place, std::move(newcomer));
    return gained;
  }

  /// Keeps only the best member.
  void restart(std::size_t capacity) {
    members_.erase(members_.begin() + 1, members_.end());
    capacity_ = capacity;
  }

 private:
  std::size_t capacity_;
  double niche_radius_;
  std::vector<Member> members_;  ///< Best first.
};

}  // namespace blomers::planner
