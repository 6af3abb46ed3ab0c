# PyHealth's own MIMIC-IV configuration, with chartevents added and only the columns that are used.
version: "2.2"
tables:
  patients:
    file_path: hosp/patients.csv.gz
    patient_id: subject_id
    timestamp: null
    attributes: [anchor_age, anchor_year]
  admissions:
    file_path: hosp/admissions.csv.gz
    patient_id: subject_id
    timestamp: admittime
    attributes: [hadm_id, deathtime, hospital_expire_flag]
  icustays:
    file_path: icu/icustays.csv.gz
    patient_id: subject_id
    timestamp: intime
    attributes: [hadm_id, stay_id, outtime]
  labevents:
    file_path: hosp/labevents.csv.gz
    patient_id: subject_id
    timestamp: charttime
    timestamp_format: "%Y-%m-%d %H:%M:%S"
    attributes: [itemid, valuenum, storetime]
  chartevents:
    file_path: icu/chartevents.csv.gz
    patient_id: subject_id
    timestamp: charttime
    timestamp_format: "%Y-%m-%d %H:%M:%S"
    attributes: [itemid, valuenum, storetime]
