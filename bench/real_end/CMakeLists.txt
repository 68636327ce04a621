blomers_benchmark(real-end
  blomers::arguments blomers::import blomers::planner blomers::pool_formats blomers::prediction
    blomers::test_services blomers::wire blomers::workloads)
