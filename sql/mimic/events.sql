-- Every concept's events together.
CREATE VIEW raw_events AS
SELECT * REPLACE (stay_id::VARCHAR AS stay_id)
FROM (
    SELECT stay_id, variable AS name, unit, hour, known AS known_hour, value, code FROM observations
    UNION ALL BY NAME SELECT stay_id, 'gcs' AS name, hour, known AS known_hour, total AS value FROM coma
    UNION ALL BY NAME FROM admission_events
    UNION ALL BY NAME FROM context_events
    UNION ALL BY NAME FROM ventilation_events
    UNION ALL BY NAME FROM treatment_events
    UNION ALL BY NAME FROM vasopressor_events
    UNION ALL BY NAME FROM fluid_events
    UNION ALL BY NAME FROM sofa_events
    UNION ALL BY NAME FROM qsofa_events
    UNION ALL BY NAME FROM extra_events
);
