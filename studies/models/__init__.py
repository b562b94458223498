from studies.models.evidence import Judgment, Rating, Rationale, Reading
from studies.models.material import Case, Gold, Output, Study, System
from studies.models.record import Adjudication, Amendment, Displacement, Exclusion, LabelUse, Retirement, RubricRevision
from studies.models.work import Participant, Purpose, Slot, Task, Unit

__all__ = [
    "Adjudication",
    "Amendment",
    "Case",
    "Displacement",
    "Exclusion",
    "Gold",
    "Judgment",
    "LabelUse",
    "Output",
    "Participant",
    "Purpose",
    "Rating",
    "Rationale",
    "Reading",
    "Retirement",
    "RubricRevision",
    "Slot",
    "Study",
    "System",
    "Task",
    "Unit",
]
