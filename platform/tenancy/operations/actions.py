"""Declaring an operation once: its route, input, role and answer, for the API and for the console.

`tenancy.api.routes` makes the views of these declarations, and `tenancy.api.schema` their OpenAPI description.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partialmethod
from typing import Any, TypeVar

from tenancy.guards.edits import Editable
from tenancy.models import Member, Role
from tenancy.operations.inputs import Query

Function = TypeVar("Function", bound=Callable[..., object])


@dataclass(frozen=True)
class Button:
    """An operation's route in the console: a form's target or, for a GET, a link's."""

    name: str
    back: str = ""  # The name of the page that it returns to, if not the one that it was pressed on.
    route: str = ""  # If it is not the same as in the API.


@dataclass(frozen=True)
class Operation:
    function: Callable[..., object]
    actions: "Actions"
    method: str
    route: str
    name: str  # The route is called api-NAME.
    shape: type[Query] | None
    role: Role
    edits: Editable | None = None  # The saved values that it overwrites. Its form needs the `edit_version` tag.
    button: Button | None = None
    operation_id: str = ""  # In the schema. By default it is made of the route.
    view_options: Mapping[str, object] = field(default_factory=dict)  # Attributes of the route's `MemberView`.

    @property
    def answer_type(self) -> Any:
        return self.function.__annotations__["return"]

    def run(self, member: Member, ids: Mapping[str, Any], read_input: Callable[[], object], request: object) -> object:
        """Calls the function with the member, the route's arguments in their order, and the input's fields by name.

        It gets the `request` only if it has such a parameter. The input is read last, so a wrong id is always a 404.
        """
        loaders = self.actions.loaders
        arguments = [loaders[name](value) if name in loaders else value for name, value in ids.items()]
        fields = self.shape.validated(read_input()) if self.shape else {}
        if "request" in inspect.signature(self.function).parameters:
            fields["request"] = request
        return self.function(member, *arguments, **fields)


class Actions:
    """Operations whose routes start with `prefix`. A loader replaces the route's argument of its name with a row."""

    def __init__(self, prefix: str = "", **loaders: Callable[[Any], object]) -> None:
        self.prefix, self.loaders = prefix, loaders
        self.operations: list[Operation] = []

    def declare(
        self,
        method: str,
        route: str,
        name: str,
        shape: type[Query] | None = None,
        role: Role | None = None,
        **options: Any,
    ) -> Callable[[Function], Function]:
        """Declares a call. By default a viewer may read and a manager may change. `options` are `Operation`'s."""
        role = role or default_role(method)

        def register(function: Function) -> Function:
            self.operations.append(Operation(function, self, method, route, name, shape, role, **options))
            return function

        return register

    get = partialmethod(declare, "GET")
    post = partialmethod(declare, "POST")
    patch = partialmethod(declare, "PATCH")
    delete = partialmethod(declare, "DELETE")

    def add(
        self, route: str, shape: type[Query] | None = None, role: Role = Role.MANAGER, *, edits: Editable | None = None
    ) -> Callable[[Function], Function]:
        """Declares the usual change: a POST and a button at the same route, both named after the function."""

        def register(function: Function) -> Function:
            operation_id = function.__name__
            name = operation_id.replace("_", "-")
            if edits:
                self.get(route, name, role=role, operation_id=f"{operation_id}_retrieve")(
                    _saved_values_operation(edits)
                )
            declare = self.post(route, name, shape, role, edits=edits, button=Button(name), operation_id=operation_id)
            return declare(function)

        return register


def default_role(method: str) -> Role:
    return Role.VIEWER if method == "GET" else Role.MANAGER


def _saved_values_operation(editable: Editable) -> Callable[..., object]:
    def read_saved_values(member: Member, *loaded: object, request: Any) -> object:
        """The values that a POST here would overwrite. Their version is in the ETag header."""
        return editable.values_of(editable.load(member, **request.resolver_match.kwargs))

    read_saved_values.__annotations__["return"] = editable.values_type
    return read_saved_values
