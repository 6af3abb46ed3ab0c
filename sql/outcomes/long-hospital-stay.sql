-- Still in hospital after the study's number of days from ICU admission, for data that records
-- `hospital_days` and not the end of the ICU stay.
SELECT
    stay_id,
    hospital_days > getvariable('days') AS label,
    if(label, 24 * getvariable('days'), NULL) AS onset,
    hospital_days AS days,
    NOT label AND died AS died_sooner
FROM stays
