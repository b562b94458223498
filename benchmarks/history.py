"""Simulated judgments put straight into PostgreSQL, as a million would take hours through the pages."""

from lead import PROTOCOL
from services import Installation

# Each untouched unit's slots go to consecutive raters, who prefer the later-named system seven times in ten.
CHOSEN = """
CREATE TABLE chosen AS
WITH raters AS (
    SELECT id, rater_id, row_number() OVER (ORDER BY id) - 1 AS place, count(*) OVER () AS many
    FROM studies_participant WHERE study_id = '{study}'
), units AS (
    SELECT unit_id FROM studies_slot WHERE study_id = '{study}' GROUP BY unit_id
    HAVING count(holder_id) = 0 ORDER BY min(position) LIMIT {units}
), slots AS (
    SELECT *, row_number() OVER (PARTITION BY unit_id ORDER BY id) - 1 AS turn
    FROM studies_slot JOIN units USING (unit_id)
)
SELECT slots.id AS slot, slots.unit_id, slots."order", slots.position, unit.case_id, raters.id AS participant, rater_id,
    gen_random_uuid() AS task, jsonb_build_array(a.id, b.id) AS outputs, jsonb_build_array(x.name, y.name) AS systems,
    jsonb_build_array(a.length, b.length) AS lengths,
    CASE WHEN (x.name > y.name) = (random() < 0.7) THEN 'first' ELSE 'second' END AS label,
    row_number() OVER (PARTITION BY raters.id ORDER BY slots.position) - 1 AS done
FROM slots
JOIN raters ON raters.place = (slots.unit_id * 7 + turn) % (SELECT max(many) FROM raters) AND turn < many
JOIN studies_unit unit ON unit.id = slots.unit_id
JOIN studies_output a ON a.id = (unit.outputs ->> (slots."order" ->> 0)::int)::uuid
JOIN studies_output b ON b.id = (unit.outputs ->> (slots."order" ->> 1)::int)::uuid
JOIN studies_system x ON x.id = a.system_id JOIN studies_system y ON y.id = b.system_id
"""
# The other columns are those of an answer that came through the pages.
TASK = {"id": "task", "participant_id": "participant", "slot_id": "slot"}
JUDGMENT = {
    **{name: name for name in ("case_id", "outputs", "systems", "lengths")},
    "task_id": "task",
    "slot_id": "slot",
    "labels": "jsonb_build_object('overall', label)",
    "batch": "done / 50 + 1000",
    "position": "done % 50 + 1",
    "seconds": "5 + 20 * random()",
}
SHARED = {name: f'"{name}"' for name in ("unit_id", "order", "rater_id")}
TOTALS = """
UPDATE studies_participant SET answered = answered + n, worked = worked + n, cursor = last,
    repeated = repeated + n * {repeats}
FROM (SELECT participant, count(*) AS n, max(position) AS last FROM chosen GROUP BY 1) added WHERE id = participant
"""


def add_judgments(installation: Installation, study: str, units: int) -> None:
    """On the first units in the order that raters walk. The ledger gets no entries."""
    installation.sql("ANALYZE")
    installation.sql(CHOSEN.format(study=study, units=units))
    work = f"studies_judgment WHERE study_id = '{study}' AND purpose = 'work' ORDER BY id LIMIT 1"
    statements = [
        "SET session_replication_role = replica",  # The rows are right by construction, and checking keys is slow.
        _copies(installation, "studies_task", f"studies_task WHERE id = (SELECT task_id FROM {work})", TASK),
        _copies(installation, "studies_judgment", work, JUDGMENT),
        "UPDATE studies_slot SET filled = true, holder_id = participant FROM chosen WHERE id = slot",
    ]
    installation.sql("; ".join(statements))
    installation.sql("VACUUM ANALYZE")
    installation.sql("CHECKPOINT")
    installation.sql(f"{TOTALS.format(repeats=PROTOCOL['checks']['repeats'])}; DROP TABLE chosen")


def _copies(installation: Installation, table: str, model: str, own: dict[str, str]) -> str:
    own = SHARED | own
    columns = installation.sql("SELECT column_name FROM information_schema.columns WHERE table_name = %s", [table])
    names = [name for (name,) in columns if name != "id" or name in own]
    listed = ", ".join(f'"{name}"' for name in names)
    values = ", ".join(own.get(name, f'(SELECT "{name}" FROM {model})') for name in names)
    return f"INSERT INTO {table} ({listed}) SELECT {values} FROM chosen ORDER BY chosen.position"
