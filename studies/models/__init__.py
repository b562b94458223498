from studies.models.evidence import Judgment, Rating, Rationale
from studies.models.material import Case, Gold, Output, Study, System
from studies.models.work import Participant, Purpose, Slot, Task, Unit

__all__ = [
    "Case",
    "Gold",
    "Judgment",
    "Output",
    "Participant",
    "Purpose",
    "Rating",
    "Rationale",
    "Slot",
    "Study",
    "System",
    "Task",
    "Unit",
]
