blomers_tests(scheduler-logic blomers::execution blomers::formats blomers::planner)
