# MIMIC-IV's own columns, item ids and spellings.

columns:
  hosp/patients: subject_id gender anchor_age anchor_year anchor_year_group dod
  hosp/admissions: >-
    subject_id hadm_id admittime dischtime deathtime admission_type admit_provider_id
    admission_location discharge_location insurance language marital_status race edregtime
    edouttime hospital_expire_flag
  hosp/diagnoses_icd: subject_id hadm_id seq_num icd_code icd_version
  hosp/d_labitems: itemid label fluid category
  hosp/labevents: >-
    labevent_id subject_id hadm_id specimen_id itemid order_provider_id charttime storetime value
    valuenum valueuom ref_range_lower ref_range_upper flag priority comments
  hosp/microbiologyevents: >-
    microevent_id subject_id hadm_id micro_specimen_id order_provider_id chartdate charttime
    spec_itemid spec_type_desc test_seq storedate storetime test_itemid test_name org_itemid
    org_name isolate_num quantity ab_itemid ab_name dilution_text dilution_comparison
    dilution_value interpretation comments
  hosp/prescriptions: >-
    subject_id hadm_id pharmacy_id poe_id poe_seq order_provider_id starttime stoptime drug_type
    drug formulary_drug_cd gsn ndc prod_strength form_rx dose_val_rx dose_unit_rx form_val_disp
    form_unit_disp doses_per_24_hrs route
  icu/icustays: subject_id hadm_id stay_id first_careunit last_careunit intime outtime los
  icu/d_items: >-
    itemid label abbreviation linksto category unitname param_type lownormalvalue highnormalvalue
  icu/chartevents: >-
    subject_id hadm_id stay_id caregiver_id charttime storetime itemid value valuenum valueuom
    warning
  icu/inputevents: >-
    subject_id hadm_id stay_id caregiver_id starttime endtime storetime itemid amount amountuom
    rate rateuom orderid linkorderid ordercategoryname secondaryordercategoryname
    ordercomponenttypedescription ordercategorydescription patientweight totalamount
    totalamountuom isopenbag continueinnextdept statusdescription originalamount originalrate
  icu/outputevents: >-
    subject_id hadm_id stay_id caregiver_id charttime storetime itemid value valueuom
  icu/procedureevents: >-
    subject_id hadm_id stay_id caregiver_id starttime endtime storetime itemid value valueuom
    location locationcategory orderid linkorderid ordercategoryname ordercategorydescription
    patientweight isopenbag continueinnextdept statusdescription originalamount originalrate

# itemid, label, table, category, unit, kind
items:
  heart_rate: [220045, Heart Rate, chartevents, Routine Vital Signs, bpm, Numeric]
  arterial_sbp: [220050, Arterial Blood Pressure systolic, chartevents, Routine Vital Signs, mmHg, Numeric]
  arterial_map: [220052, Arterial Blood Pressure mean, chartevents, Routine Vital Signs, mmHg, Numeric]
  cuff_sbp: [220179, Non Invasive Blood Pressure systolic, chartevents, Routine Vital Signs, mmHg, Numeric]
  cuff_map: [220181, Non Invasive Blood Pressure mean, chartevents, Routine Vital Signs, mmHg, Numeric]
  resp_rate: [220210, Respiratory Rate, chartevents, Respiratory, insp/min, Numeric]
  spo2: [220277, O2 saturation pulseoxymetry, chartevents, Respiratory, "%", Numeric]
  fahrenheit: [223761, Temperature Fahrenheit, chartevents, Routine Vital Signs, °F, Numeric]
  celsius: [223762, Temperature Celsius, chartevents, Routine Vital Signs, °C, Numeric]
  weight: [226512, Admission Weight (Kg), chartevents, General, kg, Numeric]
  gcs_eyes: [220739, GCS - Eye Opening, chartevents, Neurological, null, Text]
  gcs_verbal: [223900, GCS - Verbal Response, chartevents, Neurological, null, Text]
  gcs_motor: [223901, GCS - Motor Response, chartevents, Neurological, null, Text]
  oxygen_flow: [223834, O2 Flow, chartevents, Respiratory, L/min, Numeric]
  fio2: [223835, Inspired O2 Fraction, chartevents, Respiratory, null, Numeric]
  ventilator_mode: [223849, Ventilator Mode, chartevents, Respiratory, null, Text]
  oxygen_device: [226732, O2 Delivery Device(s), chartevents, Respiratory, null, Text]
  code_status: [223758, Code Status, chartevents, General, null, Text]
  family_meeting: [224447, Family Meeting, chartevents, Restraint/Support Systems, null, Text]
  palliative_plan: [229154, Palliative Care NCP - Plan revised, chartevents, Care Plans, null, Checkbox]
  discharge_plan: [229096, Discharge NCP - Plan revised, chartevents, Care Plans, null, Checkbox]
  urine: [226559, Foley, outputevents, Output, mL, Numeric]
  norepinephrine: [221906, Norepinephrine, inputevents, Medications, mg, Solution]
  vancomycin: [225798, Vancomycin, inputevents, Antibiotics, dose, Solution]
  ventilation: [225792, Invasive Ventilation, procedureevents, 2-Ventilation, null, Processes]
  blood_cultured: [225401, Blood Cultured, procedureevents, 6-Cultures, null, Processes]

# itemid, label, table, category, unit, kind, and the reference range
lab_items:
  specimen: [52033, Specimen Type, labevents, Blood Gas, null, Text]
  pao2: [50821, pO2, labevents, Blood Gas, mm Hg, Numeric, 85, 105]
  fio2: [50816, Oxygen, labevents, Blood Gas, "%", Numeric]
  lactate: [50813, Lactate, labevents, Blood Gas, mmol/L, Numeric, 0.5, 2]
  creatinine: [50912, Creatinine, labevents, Chemistry, mg/dL, Numeric, 0.5, 1.2]
  bun: [51006, Urea Nitrogen, labevents, Chemistry, mg/dL, Numeric, 6, 20]
  sodium: [50983, Sodium, labevents, Chemistry, mEq/L, Numeric, 133, 145]
  bilirubin: [50885, "Bilirubin, Total", labevents, Chemistry, mg/dL, Numeric, 0, 1.5]
  magnesium: [50960, Magnesium, labevents, Chemistry, mg/dL, Numeric, 1.6, 2.6]
  calcium: [50893, "Calcium, Total", labevents, Chemistry, mg/dL, Numeric, 8.4, 10.3]
  wbc: [51301, White Blood Cells, labevents, Hematology, K/uL, Numeric, 4, 10]
  platelets: [51265, Platelet Count, labevents, Hematology, K/uL, Numeric, 150, 400]
  mcv: [51250, MCV, labevents, Hematology, fL, Numeric, 82, 98]

# drug, formulary code, dose, unit, route
drugs:
  vancomycin: [Vancomycin, VANC1F, "1000", mg, IV]
  cefepime: [CefePIME, CEFE2I, "2", g, IV]
  cefazolin: [CefazoLIN, CEFA2D, "2", g, IV]
  eye_ointment: [Erythromycin 0.5% Ophth Oint, ERYT0.5EO, "0.5", in, BOTH EYES]
  heparin: [Heparin Sodium, HEPPREMIX, "25,000", UNIT, IV]
  acetaminophen: [Acetaminophen, ACET325, "650", mg, PO/NG]
  pantoprazole: [Pantoprazole, PANT40, "40", mg, PO]
