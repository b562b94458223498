"""What an operation returns. Its return annotation is also its entry in the OpenAPI schema.

A body is a dataclass, a TypedDict, a pydantic model or, for a database row, a serializer. An operation returns a body
as it is, or one of the classes here, or a `list` (a single page), a `Job` (202), None (204) or a download, which is
annotated as `Annotated[HttpResponseBase, MEDIA_TYPE]`.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Generic

from django.db.models import QuerySet
from typing_extensions import TypedDict, TypeVar

from juryroom.core.messages import Text
from tenancy import links
from tenancy.models import Job

Body = TypeVar("Body", default=None)
# A path, or a route's name and its arguments after the organization's slug.
Destination = str | tuple[object, ...]


@dataclass(frozen=True)
class Done(Generic[Body]):
    """A sentence for both: the console shows it, and the API gives it as `detail`, beside the keys of any body."""

    status: ClassVar[int] = 200
    message: Text
    body: Body | None = None
    page: Destination = ""  # Where the console goes next, if not back.
    to_copy: str = ""  # The console shows it with a button.


@dataclass(frozen=True)
class Answer(Generic[Body]):
    """A body for the API, and a message and next page for the console."""

    status: ClassVar[int] = 200
    body: Body
    message: Text = ""
    page: Destination = ""


class Created(Answer[Body]):
    status = 201


class Accepted(Answer[Body]):
    status = 202


@dataclass(frozen=True)
class Page(Generic[Body]):
    """Rows that the API lists a page at a time. `prepare` turns one page of them into what is listed."""

    rows: QuerySet[Any]
    order_by: str = "pk"
    prepare: Callable[[list[Any]], Iterable[Any]] = list


class JobStarted(TypedDict):
    job: str


def job_url(job: Job) -> str:
    return links.absolute_url("api-job", job.pk)
