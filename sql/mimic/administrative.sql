-- What the hospital's registration holds about the patient.
INSERT INTO context_events BY NAME
SELECT icu.stay_id, fact.name, 0 AS hour, fact.code
FROM icu
JOIN raw_stays ON raw_stays.stay_id = icu.stay_id::VARCHAR,
unnest([
    {name: 'admission_insurance', code: lower(insurance)},
    {name: 'admission_marital_status', code: nullif(lower(marital_status), 'unknown (default)')},
    {name: 'admission_ethnicity', code: ethnicity}
]) AS facts(fact)
WHERE fact.code IS NOT NULL;
