-- Still in the ICU after the study's number of days. A stay that goes on has a label once its
-- record is that long. Dying sooner is a short stay too, so it is marked, to be reported apart.
WITH cut AS (SELECT *, 24 * getvariable('days') AS cut_hour FROM stays)
SELECT
    stay_id,
    coalesce(end_hour > cut_hour, nullif(present_until >= cut_hour, false)) AS label,
    if(label, cut_hour, NULL) AS onset,
    cut.end_hour / 24 AS days,
    NOT label AND cut.death_hour <= cut_hour AS died_sooner
FROM cut LEFT JOIN (SELECT stay_id, present_until FROM eligibility) USING (stay_id)
