blomers_tests(scheduler-logic
  blomers::agent_tasks blomers::alerts blomers::formats blomers::planner blomers::prediction
    blomers::queue_methods blomers::usage)
