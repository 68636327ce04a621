// A sequence as a disjunctive graph of precedence and machine arcs, with longest paths updated at each move.
#pragma once

#include <algorithm>

#include "planner/search/shop/sequence.hpp"

namespace blomers::planner::shop {

/// Takes a task from its place and puts it next to `anchor`, on the anchor's `side`.
struct Move {
  Index task = model::none;
  Index choice = 0;
  Index anchor = 0;
  Side side = after;
};

class Graph {
 public:
  /// Two to a cache line. After the tasks comes a vertex of no length for each machine, which closes
  /// the machine's ring. Then come two margins for each task, which stand for its release and its due time.
  struct alignas(32) Vertex {
    std::array<Ticks, 2> reach{};  ///< Head and tail, each including its own time.
    Ticks time = 0;
    Index position = 0;  ///< In the topological order.
    std::array<Index, 2> on_machine{};
    std::array<Index, 2> in_chain{};
  };

  explicit Graph(const ShopInstance& instance);

  void load(const Sequence& sequence);
  void store(Sequence& sequence) const;

  /// The move must make no cycle: see `may_lead_to`.
  void apply(const Move& move);

  const Vertex& operator[](Index vertex) const { return vertices_[vertex]; }
  bool is_task(Index vertex) const { return vertex < tasks_; }
  Index ring_of(Index machine) const { return tasks_ + machine; }
  Index choice_of(Index task) const { return choice_[task]; }

  /// The longest path. One that ends at a task goes on from that task's due time to `horizon_ticks`, so
  /// this is below the horizon if all due times are kept and the target ends sooner than at `tighten`.
  Ticks length() const { return length_; }

  /// Makes the target due when it ends now.
  void tighten();

  /// Whether the task starts at 0, or only the target's end follows it.
  template <Side side>
  bool at_edge(Index task) const {
    return vertices_[task].reach[side] - vertices_[task].time == (side == before ? 0 : target_margin_);
  }

  /// A longest path, drawn at random, from its last task to its first.
  void trace_critical_path(std::vector<Index>& path, Random& random) const;

  /// The longest path on one side of a task that leaves it by a machine arc.
  template <Side side>
  Ticks machine_reach(Index task) const {
    return vertices_[vertices_[task].on_machine[side]].reach[side];
  }

  /// The same by a precedence arc or by its margin.
  template <Side side>
  Ticks precedence_reach(Index task) const {
    if (chains_) [[likely]]
      return vertices_[vertices_[task].in_chain[side]].reach[side];
    Ticks reach = margin(task, side);
    for (const Index other : instance_.neighbours[side][task])
      reach = std::max(reach, vertices_[other].reach[side]);
    return reach;
  }

  /// False only if no path leaves `task` by a precedence arc on that side and arrives at `goal`.
  /// Then the task can be put beyond the goal.
  template <Side side>
  bool may_lead_to(Index task, Index goal) const {
    const auto leads = [&](Index from) {
      const Vertex& a = vertices_[from];
      const Vertex& b = vertices_[goal];
      return from == goal || (a.reach[side] - a.time >= b.reach[side] &&
                              b.reach[opposite(side)] - b.time >= a.reach[opposite(side)]);
    };
    return chains_ ? leads(vertices_[task].in_chain[side])
                   : std::ranges::any_of(instance_.neighbours[side][task], leads);
  }

 private:
  Index margin_of(Index task, Side side) const { return ring_of(machines_) + side * tasks_ + task; }
  Ticks margin(Index task, Side side) const { return vertices_[margin_of(task, side)].reach[side]; }
  void link(Index task, Index anchor, Side side);
  template <Side side>
  void carry_past(Index task, Index goal);
  template <Side side>
  void measure_from(Index position);
  void measure(Index first_changed, Index last_changed);

  const ShopInstance& instance_;
  Index tasks_;
  Index machines_;
  bool chains_;
  std::vector<Vertex> vertices_;
  std::vector<Index> order_;
  std::vector<Index> choice_;
  Ticks length_ = 0;
  Ticks target_margin_ = 0;
  std::vector<Index> carried_;
  std::vector<std::uint8_t> is_carried_;
};

}  // namespace blomers::planner::shop
