"""Queries that are compiled once and run often. Building a query costs Django several times what running it does."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, Generic, Self, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models import sql
from django.db.models.base import ModelState
from django_scopes import ScopeError, get_scope, scope, scopes_disabled

from juryroom.core.database.server_statements import for_the_server, run
from tenancy.models.scoping import Owned

Row = TypeVar("Row")
FIELDS: dict[str, Any] = {"int": models.BigIntegerField, "uuid": models.UUIDField, "time": models.DateTimeField}


class Given(models.Expression):
    """Stands for a value that comes with each call."""

    def __init__(self, name: str, kind: str = "int") -> None:
        super().__init__(FIELDS.get(kind, models.TextField)())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class Prepared(Generic[Row]):
    """As with any query, it sees only the organization in scope, and raises if there is none."""

    def __init__(self, build: Callable[[], Any], changes: dict[str, Any] | None = None, *, scoped: bool = True) -> None:
        """With `changes`, it is an update of what `build` finds."""
        self.build, self.changes, self.scoped = build, changes, scoped

    def first(self, **values: Any) -> Row | None:
        return next(iter(self.all(**values)), None)

    def all(self, **values: Any) -> list[Row]:
        rows, _ = self._run(values)
        return [self._made(row) for row in self._compiled[0].apply_converters(rows, self._converters)]

    def update(self, **values: Any) -> int:
        return self._run(values)[1]

    def _run(self, values: dict[str, Any]) -> tuple[list[Any], int]:
        if self.scoped:
            values["organization"] = _organization()
        connection, (_, statement, parameters) = connections[DEFAULT_DB_ALIAS], self._compiled
        bound = [
            one.output_field.get_db_prep_value(values[one.name], connection) if isinstance(one, Given) else one
            for one in parameters
        ]
        return run(connection, statement, bound, fetch=not self.changes)

    @cached_property
    def _compiled(self) -> tuple[Any, str, Any]:
        with scope(organization=Given("organization")) if self.scoped else scopes_disabled():
            query = self.build().query
        if self.changes:
            query = query.chain(sql.UpdateQuery)
            query.add_update_values(self.changes)
        compiler = query.get_compiler(DEFAULT_DB_ALIAS)
        return compiler, *for_the_server(*compiler.as_sql())

    @cached_property
    def _converters(self) -> Any:
        compiler = self._compiled[0]
        return compiler.get_converters([column for column, *_ in compiler.select])

    @cached_property
    def _made(self) -> Callable[[list[Any]], Any]:
        """Gives what the queryset would: tuples, or instances with their related rows and annotations."""
        compiler = self._compiled[0]
        if compiler.query.values_select or not compiler.query.default_cols:
            return tuple
        make = _maker(compiler.klass_info, compiler.select)

        def instance(row: list[Any]) -> Any:
            vars(made := make(row)).update({name: row[place] for name, place in compiler.annotation_col_map.items()})
            return made

        return instance


def _maker(about: dict[str, Any], columns: list[Any]) -> Callable[[list[Any]], Any]:
    """Fills an instance's attributes at once, as unpickling does. Related rows are those that it points to."""
    model, places = about["model"], about["select_fields"]
    names, first, end = [columns[place][0].target.attname for place in places], places[0], places[-1] + 1
    key = first + names.index(model._meta.pk.attname)
    related = {one["field"].cache_name: _maker(one, columns) for one in about.get("related_klass_infos", ())}

    def make(row: list[Any]) -> Any:
        if row[key] is None:
            return None
        made, state = model.__new__(model), ModelState()
        state.db, state.adding = DEFAULT_DB_ALIAS, False
        state.fields_cache = {name: other(row) for name, other in related.items()}
        vars(made).update(zip(names, row[first:end], strict=True), _state=state)
        if isinstance(made, Busy):
            made._remember(names)
        return made

    return make


class Busy(Owned):
    """A row that every task writes. Saving sends only what has changed, by a statement that is built once."""

    class Meta:
        abstract = True

    def save(self, **options: Any) -> None:
        connection, meta = connections[DEFAULT_DB_ALIAS], self._meta
        if self._state.adding:
            fields = tuple(one for one in meta.concrete_fields if not one.primary_key or self.pk is not None)
        else:
            now, before = vars(self), vars(self).get("_stored", {})
            changed = (one for one in meta.concrete_fields if one.attname in now and not one.primary_key)
            fields = tuple(one for one in changed if before.get(one.attname, Busy) != now[one.attname])
            if only := options.get("update_fields"):
                fields = tuple(one for one in fields if one.name in only)
        if not fields:
            return
        values = [one.get_db_prep_save(getattr(self, one.attname), connection) for one in fields]
        if self._state.adding:
            [(made,)], _ = run(connection, _insert(type(self), fields), values, fetch=True)
            self.pk = made if self.pk is None else self.pk
        else:
            values.append(meta.pk.get_db_prep_save(self.pk, connection))
            run(connection, _update(type(self), fields), values, fetch=False)
        self._state.adding, self._state.db = False, DEFAULT_DB_ALIAS
        self._remember([one.attname for one in fields])

    @classmethod
    def from_db(cls, db: str | None, field_names: Any, values: Any) -> Self:  # type: ignore[override]
        made = super().from_db(db, field_names, values)
        made._remember(field_names)
        return made

    def refresh_from_db(self, *arguments: Any, **options: Any) -> None:
        super().refresh_from_db(*arguments, **options)
        vars(self).pop("_stored", None)

    def _remember(self, names: list[str]) -> None:
        now = vars(self)
        kept = {name: value.copy() if type(value := now[name]) in (list, dict) else value for name in names}
        now["_stored"] = now.get("_stored", {}) | kept


def _organization() -> int:
    if "organization" not in (current := get_scope()):
        raise ScopeError("A scope on dimension(s) organization needs to be active for this query.")
    return current["organization"]


@cache
def _insert(model: Any, fields: tuple[Any, ...]) -> str:
    columns, places = ", ".join(f'"{one.column}"' for one in fields), ", ".join(["%s"] * len(fields))
    table, key = model._meta.db_table, model._meta.pk.column
    return for_the_server(f'INSERT INTO "{table}" ({columns}) VALUES ({places}) RETURNING "{key}"', fields)[0]


@cache
def _update(model: Any, fields: tuple[Any, ...]) -> str:
    changes = ", ".join(f'"{one.column}" = %s' for one in fields)
    table, key = model._meta.db_table, model._meta.pk
    return for_the_server(f'UPDATE "{table}" SET {changes} WHERE "{key.column}" = %s', [*fields, key])[0]
