blomers_benchmark(real-end
  blomers::arguments blomers::genetic blomers::import blomers::planner blomers::prediction blomers::test_services
  blomers::workloads)
