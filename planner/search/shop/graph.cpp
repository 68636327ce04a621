#include "planner/search/shop/graph.hpp"

#include <limits>

namespace blomers::planner::shop {

Graph::Graph(const ShopInstance& instance)
    : instance_(instance),
      tasks_(instance.task_count()),
      machines_(instance.choices.machine_count),
      chains_(instance.plain_chains),
      vertices_(3 * tasks_ + machines_),
      is_carried_(vertices_.size(), 0) {
  for (const Side side : {before, after}) {
    for (Index task = 0; task < tasks_; ++task) {
      const std::vector<Index>& others = instance.neighbours[side][task];
      vertices_[task].in_chain[side] = others.empty() ? margin_of(task, side) : others.front();
      // No path leads on from a margin, which is how `may_lead_to` reads this.
      vertices_[margin_of(task, side)].reach[opposite(side)] = std::numeric_limits<Ticks>::max();
      if (side == before) vertices_[margin_of(task, side)].reach[side] = instance.release_ticks[task];
    }
  }
}

void Graph::load(const Sequence& sequence) {
  order_ = sequence.order;
  choice_ = sequence.choice;
  for (Index ring = tasks_; ring < ring_of(machines_); ++ring) vertices_[ring].on_machine = {ring, ring};
  for (Index position = 0; position < tasks_; ++position) {
    const Index task = order_[position];
    vertices_[task].position = position;
    vertices_[task].time = instance_.ticks[choice_[task]];
    link(task, ring_of(instance_.choices.all[choice_[task]].machine), before);
  }
  measure_from<before>(0);
  tighten();
}

void Graph::tighten() {
  Ticks end = 0;
  for (const Index task : instance_.finals) {
    if (instance_.in_target[task] != 0) end = std::max(end, vertices_[task].reach[before]);
  }
  target_margin_ = horizon_ticks - end;
  for (const Index task : instance_.finals) {
    vertices_[margin_of(task, after)].reach[after] = std::max(
        horizon_ticks - instance_.due_ticks[task], instance_.in_target[task] != 0 ? target_margin_ : 0);
  }
  measure(tasks_, tasks_ - 1);
}

void Graph::store(Sequence& sequence) const {
  sequence.order = order_;
  sequence.choice = choice_;
}

void Graph::link(Index task, Index anchor, Side side) {
  const Index beyond = vertices_[anchor].on_machine[side];
  vertices_[task].on_machine[side] = beyond;
  vertices_[task].on_machine[opposite(side)] = anchor;
  vertices_[anchor].on_machine[side] = task;
  vertices_[beyond].on_machine[opposite(side)] = task;
}

void Graph::apply(const Move& move) {
  Vertex& moved = vertices_[move.task];
  const auto [old_before, old_after] = moved.on_machine;
  vertices_[old_before].on_machine[after] = old_after;
  vertices_[old_after].on_machine[before] = old_before;
  link(move.task, move.anchor, move.side);
  choice_[move.task] = move.choice;
  moved.time = instance_.ticks[move.choice];

  const Index old_position = moved.position;
  const auto [new_before, new_after] = moved.on_machine;
  Index far_position = old_position;
  if (is_task(new_before) && vertices_[new_before].position > old_position) {
    far_position = vertices_[new_before].position;
    carry_past<after>(move.task, new_before);
  } else if (is_task(new_after) && vertices_[new_after].position < old_position) {
    far_position = vertices_[new_after].position;
    carry_past<before>(move.task, new_after);
  }
  measure(std::min(old_position, far_position), std::max(old_position, far_position));
}

/// Repairs the topological order: the task, and all that depend on it on the way, go past the goal.
template <Side side>
void Graph::carry_past(Index task, Index goal) {
  constexpr Index step = side == after ? 1 : -1;
  constexpr Side back = opposite(side);
  const auto carried = [&](Index other) { return is_carried_[other] != 0; };
  const Index end = vertices_[goal].position + step;
  Index free = vertices_[task].position;
  const auto put = [&](Index other) {
    order_[free] = other;
    vertices_[other].position = free;
    free += step;
  };
  carried_.assign(1, task);
  is_carried_[task] = 1;
  for (Index position = free + step; position != end; position += step) {
    const Index other = order_[position];
    const Vertex& vertex = vertices_[other];
    if (carried(vertex.on_machine[back]) ||
        (chains_ ? carried(vertex.in_chain[back])
                 : std::ranges::any_of(instance_.neighbours[back][other], carried))) {
      is_carried_[other] = 1;
      carried_.push_back(other);
    } else {
      put(other);
    }
  }
  for (const Index other : carried_) {
    is_carried_[other] = 0;
    put(other);
  }
}

template <Side side>
void Graph::measure_from(Index position) {
  constexpr Index step = side == before ? 1 : -1;
  const Index end = side == before ? tasks_ : -1;
  const auto sweep = [&](auto precedence) {
    for (; position != end; position += step) {
      const Index task = order_[position];
      vertices_[task].reach[side] =
          vertices_[task].time + std::max(machine_reach<side>(task), precedence(task));
    }
  };
  // Most of the search's time goes here, so chains get a loop of their own.
  if (chains_) {
    sweep([&](Index task) { return vertices_[vertices_[task].in_chain[side]].reach[side]; });
  } else {
    sweep([&](Index task) { return precedence_reach<side>(task); });
  }
}

void Graph::measure(Index first_changed, Index last_changed) {
  measure_from<before>(first_changed);
  measure_from<after>(last_changed);
  length_ = 0;
  for (const Index task : instance_.finals)
    length_ = std::max(length_, vertices_[task].reach[before] + margin(task, after));
}

void Graph::trace_critical_path(std::vector<Index>& path, Random& random) const {
  Index task = model::none;
  int ties = 0;
  const auto consider = [&](Index other, Ticks end) {
    if (vertices_[other].reach[before] != end) return;
    ++ties;
    if (ties == 1 || random.below(ties) == 0) task = other;
  };
  for (const Index last : instance_.finals) consider(last, length_ - margin(last, after));
  path.clear();
  while (ties > 0) {
    path.push_back(task);
    const Vertex& vertex = vertices_[task];
    const Ticks start = vertex.reach[before] - vertex.time;
    if (start == 0 || start == margin(task, before)) break;
    ties = 0;
    consider(vertex.on_machine[before], start);
    if (chains_) {
      consider(vertex.in_chain[before], start);
    } else {
      for (const Index other : instance_.neighbours[before][path.back()]) consider(other, start);
    }
  }
}

}  // namespace blomers::planner::shop
