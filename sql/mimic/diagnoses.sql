-- Whether the patient has a diagnosis in each ICD chapter. Codes are assigned after discharge, so
-- only admissions that had ended before this one began count, unless the study asks for the leak.
INSERT INTO context_events BY NAME
WITH chapters AS (
    FROM rows_of($chapters,
        '[{"variable": "VARCHAR", "version": "VARCHAR", "first": "VARCHAR", "last": "VARCHAR"}]')
),
coded AS (
    SELECT subject_id, hadm_id, variable, upper(trim(icd_code))[:3] AS category
    FROM (FROM diagnoses_icd UNION ALL BY NAME SELECT NULL::VARCHAR AS icd_version WHERE false)
    JOIN chapters ON version = coalesce(trim(icd_version), '9')
    WHERE category BETWEEN first AND last
),
found AS (
    SELECT DISTINCT stay_id, variable
    FROM icu
    JOIN coded ON coded.subject_id = icu.subject_id
    JOIN admissions AS theirs ON theirs.hadm_id = coded.hadm_id
    WHERE if(theirs.hadm_id = icu.hadm_id, $present, theirs.dischtime <= icu.admittime)
)
SELECT stay_id, variable AS name, 0 AS hour, count(found.stay_id) AS value
FROM icu
CROSS JOIN (SELECT DISTINCT variable FROM chapters)
LEFT JOIN found USING (stay_id, variable)
GROUP BY stay_id, variable;
