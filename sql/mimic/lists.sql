-- The lists that the concepts look things up in: the CSV files, and the vocabulary's ranges.
CREATE MACRO rows_of(text, shape) AS TABLE
SELECT unnest(from_json(text::VARCHAR, shape), recursive := true);

CREATE TABLE items AS FROM rows_of($items,
    '[{"table": "VARCHAR", "itemid": "BIGINT", "variable": "VARCHAR", "unit": "VARCHAR"}]');

CREATE TABLE concepts AS FROM rows_of($concepts, '[{"itemid": "BIGINT", "concept": "VARCHAR"}]');

CREATE TABLE extras AS FROM rows_of($extras,
    '[{"table": "VARCHAR", "itemid": "BIGINT", "label": "VARCHAR"}]');

CREATE TABLE ranges AS FROM rows_of($ranges,
    '[{"variable": "VARCHAR", "low": "DOUBLE", "high": "DOUBLE"}]');

-- In order of precedence.
CREATE TYPE support AS ENUM (
    'Tracheostomy', 'InvasiveVent', 'NonInvasiveVent', 'HFNC', 'SupplementalOxygen', 'None'
);

CREATE TABLE support_texts AS
SELECT concept, text, status::support AS status
FROM rows_of($support, '[{"concept": "VARCHAR", "text": "VARCHAR", "status": "VARCHAR"}]');

-- The registration, diagnoses and medication classes, each if the study asks for it.
CREATE TABLE context_events (stay_id BIGINT, name VARCHAR, hour DOUBLE, value DOUBLE, code VARCHAR);

-- What the concepts leave out, for the account of the data.
CREATE TABLE dropped (what VARCHAR, rows BIGINT);

CREATE MACRO hours_between(earlier, later) AS (epoch_us(later) - epoch_us(earlier)) / 3.6e9;

-- The first prediction hour that may use what became known at this time.
CREATE MACRO first_hour(known) AS greatest(ceil(known), 1)::BIGINT;
