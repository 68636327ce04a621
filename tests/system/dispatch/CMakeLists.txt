blomers_tests(system-dispatch
  blomers::kernel blomers::orders blomers::process blomers::test_services blomers::wire fake_nvml_folder
  PROGRAMS blomers-drmaa blomers blomers-agent blomers-scheduler)
