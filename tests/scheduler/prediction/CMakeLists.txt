blomers_tests(prediction
  blomers::estimates blomers::forecast_cases blomers::history_answers blomers::nodes blomers::prediction_db
    blomers::queue_state)
