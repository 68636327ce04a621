blomers_tests(formats
  blomers::htcondor blomers::import blomers::plan_formats blomers::pool_formats blomers::process
    blomers::task_variables)
