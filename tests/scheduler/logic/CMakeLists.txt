blomers_tests(scheduler-logic
  blomers::agent_tasks blomers::alerts blomers::formats blomers::planner blomers::pool_formats
    blomers::prediction blomers::queue_methods blomers::usage)
