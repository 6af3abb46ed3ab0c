# The items of TRIPOD+AI (BMJ 2024, doi:10.1136/bmj-2023-078378), under its numbers.
# `run` is what the run knows, as a template of plain text. `author` is what only a person can write.
1:
  topic: Title
  run: Development and testing of models that predict {{ say.outcome(study) }} in ICU patients.
  author: Word the title.
2:
  topic: Abstract
  run: >-
    {{ masked(flow.cohort.stays) }} stays, {{ masked(flow.cohort.cases) }} with the outcome. AUROC on
    {{ evaluation.split }} patients: {{ tables.estimate(evaluation.estimate("student", "auroc")) }}.
  author: Write the abstract.
3a: {topic: Context, author: "Say why this model is needed, and which others exist."}
3b: {topic: Intended use, author: "Say who would use it, for whom, and at which point of care."}
3c: {topic: Known inequalities, author: Report what is known about unequal outcomes between groups.}
4:
  topic: Objectives
  run: To develop a model that predicts {{ say.timing(study) }}, and to compare it with baselines.
5a:
  topic: Source of data
  run: ICU records in the {{ study.source.layout }} layout, for development and evaluation alike.
  author: Name the database, why it was chosen, and whom it represents.
5b: {topic: Dates, author: Give the first and last admission dates and the end of follow-up.}
6a: {topic: Setting, run: Intensive care., author: Give the number and places of the centres.}
6b: {topic: Eligibility, run: "{{ say.eligibility(study) }} The flow diagram counts each exclusion."}
6c:
  topic: Treatments
  run: >-
    {% if treatments %}These are predictors: {{ treatments | join(", ") }}.{% else %}No treatment
    of the vocabulary is a predictor.{% endif %} Risks hold under the care that these patients got.
7:
  topic: Preparing the data
  run: >-
    Units were converted, impossible values dropped, and the rest clipped to the training range, by
    the same rules for all patients. The section Data counts each step.
8a:
  topic: Outcome
  run: "The outcome is {{ say.outcome(study) }}."
  author: Say how it was ascertained, why it was chosen, and whether that differs between groups.
8b: {topic: Outcome assessors, author: "If people judged the outcome, describe them."}
8c: {topic: Blinding of the outcome, author: Say whether it was recorded without sight of the predictors.}
9a:
  topic: Choice of predictors
  run: >-
    The {{ spec.variables | length }} variables that enough training stays had.
    {%- if left_out %} The section Data says why {{ left_out | length }} others were left out.{% endif %}
9b:
  topic: Definition of predictors
  run: >-
    Values known by the prediction hour, over up to {{ spec.window_hours }} hours.
    model/features.csv defines all {{ spec.columns | length }} features.
9c: {topic: Predictor assessors, author: "Describe who recorded judged values, such as the GCS."}
10:
  topic: Sample size
  run: Every eligible stay was used. The learning curve shows what fewer would have given.
  author: Argue that this is enough.
11:
  topic: Missing data
  run: >-
    No stay was left out for a missing predictor. Each split of a tree learns where missing values
    go. The network carries values forwards and is told their age. On the scorecard they meet no threshold.
12a:
  topic: Use of the data
  run: >-
    Divided by {{ study.split.by }}, with all of a patient's stays in one part
    {%- for row in tables.splits(flow)[1] %}; {{ row[0] }}: {{ row[1] }} patients{% endfor %}.
12b:
  topic: Handling of predictors
  run: >-
    The trees read {{ spec.summaries | length }} summaries of each variable, in up to
    {{ study.student.max_bin }} bins. The network reads hourly normal scores.
12c:
  topic: Model building
  run: >-
    {{ chosen.trees | int }} boosted trees of depth {{ study.student.max_depth }}, distilled from a
    teacher of {{ study.teacher.folds }} folds. Validation patients chose the settings and when to stop.
    study.yaml has every setting.
12d:
  topic: Differences between clusters
  run: >-
    One model serves all units and sites. It is judged in each that is large enough, under Subgroups.
12e:
  topic: Measures of performance
  run: >-
    Discrimination, calibration and net benefit, with 95% intervals from
    {{ study.evaluation.bootstraps }} resamples of patients. Models are compared on the same resamples.
12f: {topic: Updating, run: No model was updated after its evaluation.}
12g: {topic: Computing predictions, run: By the saved models that glassward predict runs.}
13:
  topic: Class imbalance
  run: >-
    {% if sampling.negative < 1 or sampling.positive < 1 %}Hours were sampled to save memory, and
    weighted back to the true prevalence.{% else %}No class was resampled or reweighted.{% endif %}
14:
  topic: Fairness
  run: >-
    Ethnicity, site and period are not predictors unless the study adds them. Performance is given by
    subgroup. No fairness constraint was applied.
15:
  topic: Output
  run: >-
    A probability. The student alerts from {{ "%.3f" | format(evaluation.thresholds.student) }}, chosen
    on validation patients by the rule "{{ study.alert.rule }}".
16:
  topic: Development against evaluation data
  run: >-
    The same criteria, outcome and predictors{% if study.split.by != "patient" %}, in another
    {{ study.split.by }}{% endif %}. Table 1 sets the two side by side.
17: {topic: Ethics, author: "Name the approving committee, and the consent or its waiver."}
18a: {topic: Funding, author: Name the funders and their part.}
18b: {topic: Conflicts of interest, author: Declare them.}
18c: {topic: Protocol, author: "Say where it is, or that there was none."}
18d: {topic: Registration, author: "Give the register and number, or say that there are none."}
18e: {topic: Sharing data, author: Say how the data can be obtained.}
18f:
  topic: Sharing code
  run: Glassward is under the Apache 2.0 licence. With study.yaml it repeats this analysis.
  author: Say where readers can get the study file.
19: {topic: Patient and public involvement, author: "Describe it, or say that there was none."}
20a: {topic: Flow of participants, run: The flow diagram.}
20b: {topic: Participants' characteristics, run: Table 1., author: Add dates and the length of follow-up.}
20c: {topic: Comparison with the development data, run: Table 1.}
21:
  topic: Numbers in each analysis
  run: >-
    {% for row in tables.splits(flow)[1] %}{{ row[0] | capitalize }}: {{ row[2] }} stays, {{ row[3] }} with the
    outcome{{ "." if loop.last else ". " }}{% endfor %}
22:
  topic: The full model
  run: The folder model/. Its student.json opens in XGBoost, and scorecard.html is a whole model too.
  author: Say who may use it.
23a:
  topic: Performance
  run: >-
    AUROC {{ tables.estimate(evaluation.estimate("student", "auroc")) }}; calibration slope
    {{ tables.estimate(evaluation.estimate("student", "calibration_slope")) }}. See Results and Subgroups.
23b: {topic: Performance across clusters, run: "The rows for unit and site under Subgroups, where large enough."}
24: {topic: Results of updating, run: Not applicable.}
25: {topic: Interpretation, author: "Interpret the results, fairness included, beside earlier studies."}
26: {topic: Limitations, run: The section Limits., author: Add those of your data and setting.}
27a:
  topic: Poor or absent inputs
  run: >-
    Absent values are scored as missing. Data that lacks most of the model's inputs, or seems to be in
    other units, is refused.
27b:
  topic: What users must do
  run: The student needs tables of timed values and no manual entry. The scorecard needs a chart and a pen.
  author: Say what training users need.
27c: {topic: Next steps, author: Say what should be studied next.}
