# Death in hospital, from the first 48 hours of simulated stays in MIMIC-IV's layout.
name: demo
preset: quick
source:
  layout: mimic-iv
cohort:
  predict_at: 48
outcome:
  builtin: mortality
graph:
  forbidden:
    # Within one block, the dose mostly answers the pressure.
    - {cause: vasopressor, effect: map, lag_hours: 0}
teacher:
  max_steps: 80
