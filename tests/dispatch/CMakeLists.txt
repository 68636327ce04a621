blomers_tests(dispatch blomers::job_service blomers::formats blomers::shell)
