# The variables that every source shares, so that a model travels between hospitals.
#
# label    how reports name it
# unit     the unit of the canonical events
# valid    values outside this range are recording slips, and are dropped
# system   the organ system, for grouping
# harm     which values are a bad sign in an ICU patient: high, low or both (model-labelled)
# kind     level (the default: the hour's last value counts), amount (an hour's values add up),
#          flag (0 or 1), static (one number for the stay) or category (one code for the stay)
# units    other units, each with the factor, or [factor, offset], that gives `unit`
# repair   [low, high, unit]: a value in this range, which no patient could have, was recorded
#          in that other unit
# from     the variables that it is computed from

age: {label: age, unit: years, valid: [0, 120], system: demographics, harm: high, kind: static, units: {y: 1, year: 1, a: 1}}
sex: {label: sex, system: demographics, kind: category}
unit: {label: care unit, system: demographics, kind: category}
admission_type: {label: admission type, system: demographics, kind: category}
hours_before_icu: {label: hours in hospital before the ICU, unit: h, valid: [-24, 20000], system: demographics, kind: static, units: {d: 24, days: 24, hours: 1}}
height: {label: height, unit: cm, valid: [30, 250], system: demographics, kind: static, units: {m: 100, in: 2.54, inch: 2.54}}
weight: {label: weight, unit: kg, valid: [1, 500], system: demographics, units: {lb: 0.45359237, lbs: 0.45359237, g: 0.001}}

heart_rate: {label: heart rate, unit: /min, valid: [1, 300], system: cardiovascular, harm: both, units: &per_minute {bpm: 1, 1/min: 1, beats/min: 1, breaths/min: 1, insp/min: 1}}
sbp: {label: systolic pressure, unit: mmHg, valid: [10, 350], system: cardiovascular, harm: both, units: &pressure {kPa: 7.50062, Torr: 1, "mm[Hg]": 1}}
dbp: {label: diastolic pressure, unit: mmHg, valid: [5, 300], system: cardiovascular, harm: both, units: *pressure}
map: {label: mean arterial pressure, unit: mmHg, valid: [10, 300], system: cardiovascular, harm: both, units: *pressure}
cvp: {label: central venous pressure, unit: mmHg, valid: [-10, 50], system: cardiovascular, harm: both, units: {cmH2O: 0.735559, kPa: 7.50062}}
lactate: {label: lactate, unit: mmol/L, valid: [0.05, 40], system: cardiovascular, harm: high, units: {mg/dL: 0.111012, mEq/L: 1}}
troponin_i: {label: troponin I, unit: ng/mL, valid: [0, 1000], system: cardiovascular, harm: high, units: &troponin {ug/L: 1, ng/L: 0.001, pg/mL: 0.001}}
troponin_t: {label: troponin T, unit: ng/mL, valid: [0, 100], system: cardiovascular, harm: high, units: *troponin}
ck: {label: creatine kinase, unit: U/L, valid: [1, 500000], system: cardiovascular, harm: high, units: &enzyme {IU/L: 1, ukat/L: 60}}
ck_mb: {label: creatine kinase MB, unit: ng/mL, valid: [0, 2000], system: cardiovascular, harm: high, units: {ug/L: 1}}

resp_rate: {label: respiratory rate, unit: /min, valid: [1, 100], system: respiratory, harm: both, units: *per_minute}
spo2: {label: pulse oximetry, unit: "%", valid: [20, 100], system: respiratory, harm: low, units: &percent {fraction: 100, percent: 1, L/L: 100}}
sao2: {label: arterial oxygen saturation, unit: "%", valid: [20, 100], system: respiratory, harm: low, units: *percent}
fio2: {label: inspired oxygen, unit: "%", valid: [20, 100], system: respiratory, harm: high, units: *percent, repair: [0.2, 1, fraction]}
pao2: {label: PaO2, unit: mmHg, valid: [10, 800], system: respiratory, harm: low, units: *pressure}
paco2: {label: PaCO2, unit: mmHg, valid: [8, 250], system: respiratory, harm: both, units: *pressure}
etco2: {label: end-tidal CO2, unit: mmHg, valid: [5, 150], system: respiratory, harm: both, units: *pressure}
pf_ratio: {label: PaO2/FiO2, unit: mmHg, valid: [10, 1500], system: respiratory, harm: low, units: *pressure, from: [pao2, fio2]}

temperature: {label: temperature, unit: °C, valid: [20, 45], system: inflammation, harm: both, units: {C: 1, degC: 1, Cel: 1, °F: &fahrenheit [0.5555555555555556, -17.77777777777778], F: *fahrenheit, degF: *fahrenheit, K: [1, -273.15]}, repair: [70, 113, °F]}
wbc: {label: white cells, unit: 10^9/L, valid: [0.01, 1000], system: inflammation, harm: both, units: &cells {K/uL: 1, 10^3/uL: 1, 10*9/L: 1, 10*3/uL: 1, x10^9/L: 1, 10e9/L: 1, /nL: 1, Gpt/L: 1, /uL: 0.001, /mm3: 0.001}}
neutrophils: {label: neutrophils, unit: "%", valid: [0, 100], system: inflammation, harm: both, units: *percent}
lymphocytes: {label: lymphocytes, unit: "%", valid: [0, 100], system: inflammation, harm: low, units: *percent}
bands: {label: band neutrophils, unit: "%", valid: [0, 100], system: inflammation, harm: high, units: *percent}
crp: {label: C-reactive protein, unit: mg/L, valid: [0, 1000], system: inflammation, harm: high, units: {mg/dL: 10}}

gcs: {label: Glasgow Coma Scale, unit: points, valid: [3, 15], system: neurological, harm: low, from: [gcs_eyes, gcs_verbal, gcs_motor]}
gcs_eyes: {label: GCS eyes, unit: points, valid: [1, 4], system: neurological, harm: low}
gcs_verbal: {label: GCS verbal, unit: points, valid: [1, 5], system: neurological, harm: low}
gcs_motor: {label: GCS motor, unit: points, valid: [1, 6], system: neurological, harm: low}
rass: {label: Richmond agitation-sedation scale, unit: points, valid: [-5, 4], system: neurological, harm: both}

urine: {label: urine output, unit: mL, valid: [0, 5000], system: renal, harm: low, kind: amount, units: {L: 1000, cc: 1}}
creatinine: {label: creatinine, unit: mg/dL, valid: [0.05, 30], system: renal, harm: high, units: {umol/L: 0.011312217194570135, mg/L: 0.1}}
bun: {label: urea nitrogen, unit: mg/dL, valid: [1, 300], system: renal, harm: high, units: {mmol/L: 2.801}}

bilirubin: {label: bilirubin, unit: mg/dL, valid: [0.05, 90], system: liver, harm: high, units: &bilirubin {umol/L: 0.05847953216374269}}
bilirubin_direct: {label: direct bilirubin, unit: mg/dL, valid: [0, 70], system: liver, harm: high, units: *bilirubin}
alt: {label: ALT, unit: U/L, valid: [1, 30000], system: liver, harm: high, units: *enzyme}
ast: {label: AST, unit: U/L, valid: [1, 50000], system: liver, harm: high, units: *enzyme}
alp: {label: alkaline phosphatase, unit: U/L, valid: [1, 6000], system: liver, harm: high, units: *enzyme}
ldh: {label: lactate dehydrogenase, unit: U/L, valid: [10, 50000], system: liver, harm: high, units: *enzyme}
albumin: {label: albumin, unit: g/dL, valid: [0.5, 7], system: liver, harm: low, units: {g/L: 0.1}}

platelets: {label: platelets, unit: 10^9/L, valid: [1, 2500], system: blood, harm: low, units: *cells}
hemoglobin: {label: haemoglobin, unit: g/dL, valid: [1, 26], system: blood, harm: low, units: {g/L: 0.1, mmol/L: 1.611}}
hematocrit: {label: haematocrit, unit: "%", valid: [5, 80], system: blood, harm: low, units: *percent}
mcv: {label: mean cell volume, unit: fL, valid: [40, 150], system: blood}
mch: {label: mean cell haemoglobin, unit: pg, valid: [10, 55], system: blood}
mchc: {label: mean cell haemoglobin concentration, unit: g/dL, valid: [20, 45], system: blood, units: {g/L: 0.1, "%": 1}}
rdw: {label: red cell distribution width, unit: "%", valid: [8, 40], system: blood, harm: high}
inr: {label: INR, unit: ratio, valid: [0.4, 30], system: blood, harm: high}
pt: {label: prothrombin time, unit: s, valid: [5, 200], system: blood, harm: high, units: &seconds {sec: 1, seconds: 1}}
ptt: {label: partial thromboplastin time, unit: s, valid: [10, 250], system: blood, harm: high, units: *seconds}
fibrinogen: {label: fibrinogen, unit: mg/dL, valid: [20, 2000], system: blood, harm: both, units: {g/L: 100}}

ph: {label: pH, unit: pH, valid: [6.3, 8], system: metabolic, harm: both, units: {units: 1}}
bicarbonate: {label: bicarbonate, unit: mmol/L, valid: [2, 70], system: metabolic, harm: both, units: &monovalent {mEq/L: 1}}
base_excess: {label: base excess, unit: mmol/L, valid: [-45, 45], system: metabolic, harm: both, units: *monovalent}
anion_gap: {label: anion gap, unit: mmol/L, valid: [-10, 70], system: metabolic, harm: high, units: *monovalent}
sodium: {label: sodium, unit: mmol/L, valid: [90, 200], system: metabolic, harm: both, units: *monovalent}
potassium: {label: potassium, unit: mmol/L, valid: [1, 15], system: metabolic, harm: both, units: *monovalent}
chloride: {label: chloride, unit: mmol/L, valid: [50, 160], system: metabolic, harm: both, units: *monovalent}
calcium: {label: total calcium, unit: mg/dL, valid: [3, 25], system: metabolic, harm: both, units: {mmol/L: 4.008}}
calcium_ionized: {label: ionised calcium, unit: mmol/L, valid: [0.2, 3], system: metabolic, harm: both, units: {mg/dL: 0.2495}}
magnesium: {label: magnesium, unit: mg/dL, valid: [0.2, 12], system: metabolic, harm: both, units: {mmol/L: 2.4305, mEq/L: 1.21525}}
phosphate: {label: phosphate, unit: mg/dL, valid: [0.1, 25], system: metabolic, harm: both, units: {mmol/L: 3.097}}
glucose: {label: glucose, unit: mg/dL, valid: [10, 2500], system: metabolic, harm: both, units: {mmol/L: 18.016}}
cholesterol: {label: cholesterol, unit: mg/dL, valid: [20, 1000], system: metabolic, units: {mmol/L: 38.67}}

ventilated: {label: invasive ventilation, valid: [0, 1], system: treatment, kind: flag}
niv: {label: non-invasive ventilation, valid: [0, 1], system: treatment, kind: flag}
arterial_line: {label: arterial line, valid: [0, 1], system: treatment, kind: flag}
dialysis: {label: renal replacement, valid: [0, 1], system: treatment, kind: flag}
antibiotic: {label: antibiotic ordered, valid: [0, 1], system: treatment, kind: flag}
culture: {label: culture taken, valid: [0, 1], system: treatment, kind: flag}
sedation: {label: sedative infusion, valid: [0, 1], system: treatment, kind: flag}
insulin: {label: insulin given, valid: [0, 1], system: treatment, kind: flag}
diuretic: {label: loop diuretic given, valid: [0, 1], system: treatment, kind: flag}
transfusion: {label: red cells given, valid: [0, 1], system: treatment, kind: flag}
fluids: {label: crystalloid given, unit: mL, valid: [0, 10000], system: treatment, kind: amount, units: {L: 1000, cc: 1}}
oxygen_flow: {label: oxygen flow, unit: L/min, valid: [0, 80], system: treatment, harm: high}
peep: {label: PEEP, unit: cmH2O, valid: [0, 40], system: treatment, harm: high, units: {mbar: 1.01972}}
tidal_volume: {label: tidal volume, unit: mL, valid: [20, 2500], system: treatment, units: {L: 1000}}
minute_volume: {label: minute volume, unit: L/min, valid: [0.5, 50], system: treatment}
peak_pressure: {label: peak airway pressure, unit: cmH2O, valid: [0, 100], system: treatment, harm: high, units: {mbar: 1.01972}}
vasopressor: {label: vasopressor dose (norepinephrine equivalent), unit: µg/kg/min, valid: [0, 10], system: treatment, harm: high, units: &dose {mcg/kg/min: 1, mg/kg/min: 1000}, from: [norepinephrine, epinephrine, dopamine, phenylephrine, vasopressin]}
norepinephrine: {label: norepinephrine, unit: µg/kg/min, valid: [0, 10], system: treatment, harm: high, units: *dose}
epinephrine: {label: epinephrine, unit: µg/kg/min, valid: [0, 10], system: treatment, harm: high, units: *dose}
dopamine: {label: dopamine, unit: µg/kg/min, valid: [0, 100], system: treatment, harm: high, units: *dose}
dobutamine: {label: dobutamine, unit: µg/kg/min, valid: [0, 100], system: treatment, harm: high, units: *dose}
phenylephrine: {label: phenylephrine, unit: µg/kg/min, valid: [0, 50], system: treatment, harm: high, units: *dose}
vasopressin: {label: vasopressin, unit: U/h, valid: [0, 50], system: treatment, harm: high, units: {U/min: 60, units/hour: 1, units/min: 60}}

sofa: {label: SOFA, unit: points, valid: [0, 24], system: score, harm: high, from: [sofa_respiration, sofa_coagulation, sofa_liver, sofa_cardiovascular, sofa_cns, sofa_renal]}
sofa_respiration: {label: SOFA respiration, unit: points, valid: [0, 4], system: score, harm: high, from: [pf_ratio, ventilated]}
sofa_coagulation: {label: SOFA coagulation, unit: points, valid: [0, 4], system: score, harm: high, from: [platelets]}
sofa_liver: {label: SOFA liver, unit: points, valid: [0, 4], system: score, harm: high, from: [bilirubin]}
sofa_cardiovascular: {label: SOFA cardiovascular, unit: points, valid: [0, 4], system: score, harm: high, from: [map, norepinephrine, epinephrine, dopamine, dobutamine]}
sofa_cns: {label: SOFA nervous system, unit: points, valid: [0, 4], system: score, harm: high, from: [gcs]}
sofa_renal: {label: SOFA renal, unit: points, valid: [0, 4], system: score, harm: high, from: [creatinine, urine]}
qsofa: {label: qSOFA, unit: points, valid: [0, 3], system: score, harm: high, from: [resp_rate, sbp, gcs]}

admission_insurance: {label: insurance, system: demographics, kind: category}
admission_marital_status: {label: marital status, system: demographics, kind: category}
admission_ethnicity: {label: ethnicity, system: demographics, kind: category}

icd_infectious: {label: "diagnosis: infections", valid: [0, 1], system: diagnoses, kind: static}
icd_neoplasms: {label: "diagnosis: neoplasms", valid: [0, 1], system: diagnoses, kind: static}
icd_endocrine: {label: "diagnosis: endocrine and metabolic", valid: [0, 1], system: diagnoses, kind: static}
icd_blood: {label: "diagnosis: blood", valid: [0, 1], system: diagnoses, kind: static}
icd_mental: {label: "diagnosis: mental disorders", valid: [0, 1], system: diagnoses, kind: static}
icd_nervous: {label: "diagnosis: nervous system and senses", valid: [0, 1], system: diagnoses, kind: static}
icd_circulatory: {label: "diagnosis: circulatory", valid: [0, 1], system: diagnoses, kind: static}
icd_respiratory: {label: "diagnosis: respiratory", valid: [0, 1], system: diagnoses, kind: static}
icd_digestive: {label: "diagnosis: digestive", valid: [0, 1], system: diagnoses, kind: static}
icd_genitourinary: {label: "diagnosis: genitourinary", valid: [0, 1], system: diagnoses, kind: static}
icd_pregnancy: {label: "diagnosis: pregnancy", valid: [0, 1], system: diagnoses, kind: static}
icd_skin: {label: "diagnosis: skin", valid: [0, 1], system: diagnoses, kind: static}
icd_musculoskeletal: {label: "diagnosis: musculoskeletal", valid: [0, 1], system: diagnoses, kind: static}
icd_congenital: {label: "diagnosis: congenital", valid: [0, 1], system: diagnoses, kind: static}
icd_perinatal: {label: "diagnosis: perinatal", valid: [0, 1], system: diagnoses, kind: static}
icd_symptoms: {label: "diagnosis: symptoms and signs", valid: [0, 1], system: diagnoses, kind: static}
icd_injury: {label: "diagnosis: injury and poisoning", valid: [0, 1], system: diagnoses, kind: static}
icd_supplementary: {label: "diagnosis: external causes and history", valid: [0, 1], system: diagnoses, kind: static}

drugs_cardiovascular_day1: {label: "cardiovascular drugs, day 1", valid: [0, 500], system: treatment, kind: static}
drugs_cardiovascular_day2: {label: "cardiovascular drugs, day 2", valid: [0, 500], system: treatment, kind: static}
drugs_renal_day1: {label: "diuretic and electrolyte drugs, day 1", valid: [0, 500], system: treatment, kind: static}
drugs_renal_day2: {label: "diuretic and electrolyte drugs, day 2", valid: [0, 500], system: treatment, kind: static}
drugs_blood_day1: {label: "blood and clotting drugs, day 1", valid: [0, 500], system: treatment, kind: static}
drugs_blood_day2: {label: "blood and clotting drugs, day 2", valid: [0, 500], system: treatment, kind: static}
drugs_nervous_day1: {label: "analgesic and nervous system drugs, day 1", valid: [0, 500], system: treatment, kind: static}
drugs_nervous_day2: {label: "analgesic and nervous system drugs, day 2", valid: [0, 500], system: treatment, kind: static}
drugs_anti_infective_day1: {label: "anti-infective drugs, day 1", valid: [0, 500], system: treatment, kind: static, from: [antibiotic]}
drugs_anti_infective_day2: {label: "anti-infective drugs, day 2", valid: [0, 500], system: treatment, kind: static, from: [antibiotic]}
drugs_metabolic_digestive_day1: {label: "metabolic and digestive drugs, day 1", valid: [0, 500], system: treatment, kind: static}
drugs_metabolic_digestive_day2: {label: "metabolic and digestive drugs, day 2", valid: [0, 500], system: treatment, kind: static}
drugs_respiratory_immune_day1: {label: "respiratory and immune drugs, day 1", valid: [0, 500], system: treatment, kind: static}
drugs_respiratory_immune_day2: {label: "respiratory and immune drugs, day 2", valid: [0, 500], system: treatment, kind: static}
