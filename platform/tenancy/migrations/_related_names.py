from django.db.migrations.operations.base import Operation
from django.db.migrations.state import ProjectState


class SetRelatedNames(Operation):
    """Changes the reverse names of relations, and touches no table.

    One `AlterField` for each would render every model again each time, which nearly doubles the time to migrate.
    """

    def __init__(self, fields: dict[str, str | None], models: dict[str, str] | None = None) -> None:
        """`fields` has the `related_name` for each "model.field", and `models` each `default_related_name`."""
        self.fields, self.models = fields, models or {}

    def state_forwards(self, app_label: str, state: ProjectState) -> None:
        vars(state).pop("apps", None)
        for path, related_name in self.fields.items():
            model, name = path.split(".")
            field = state.models[app_label, model].fields[name]
            _, _, arguments, options = field.deconstruct()
            renamed = type(field)(*arguments, **options | {"related_name": related_name})
            state.alter_field(app_label, model, name, renamed, True)
        for model, related_name in self.models.items():
            state.alter_model_options(app_label, model, {"default_related_name": related_name})

    def database_forwards(self, *arguments: object) -> None:
        pass

    def database_backwards(self, *arguments: object) -> None:
        pass
