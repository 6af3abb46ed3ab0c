# A stay of more than 7 days, from the first 48 hours of the PhysioNet 2012 challenge's stays.
# The challenge records the length of the hospital stay only, and no patient ids.
name: physionet2012-los
source:
  layout: physionet2012
cohort:
  min_age: 0  # the challenge scores every record
  stays: first
  predict_at: 48
outcome:
  builtin: long-hospital-stay
  days: 7
interaction:
  compare: true
# The comparisons take minutes, so the distillation has about half of its usual budgets.
teacher:
  max_steps: 600
student:
  synthetic: 4
xgboost:
  trials: 8
