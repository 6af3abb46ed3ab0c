# An ICU stay of more than 7 days, from the first 48 hours of each adult's first stay in MIMIC-IV.
name: mimic-iv-los
source:
  layout: mimic-iv
  lookback_hours: 24
  administrative: true
  diagnoses: true  # of earlier admissions: the present one's codes are assigned after discharge
  medications: true
cohort:
  stays: first
  predict_at: 48
outcome:
  builtin: long-stay
  days: 7
graph:
  forbidden:
    # Within one block, the dose mostly answers the pressure.
    - {cause: vasopressor, effect: map, lag_hours: 0}
interaction:
  compare: true
