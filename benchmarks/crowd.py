"""Simulated raters with no think time, who go by nothing but the pages."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

import aiohttp

STEP = re.compile(r'data-step="(\w+)"')
NEXT_FORM = re.compile(r'<form id="next".*?</form>', re.DOTALL)
HIDDEN = re.compile(r'<input type="hidden" name="(\w+)" value="([^"]*)"')
TASK, MERIT = re.compile(r'name="_task" value="([^"]+)"'), re.compile(r"merit (\d)")
AS_WRITTEN = re.compile(r'<details class="written">.*?</details>', re.DOTALL)
WARM_UP = 2

# Gets a task and submits it. False if the rater got something else, such as a break.
Cycle = Callable[[aiohttp.ClientSession], Awaitable[bool]]


class Unexpected(Exception):
    pass


@dataclass
class Run:
    seconds: float
    cycles: list[float] = field(default_factory=list)
    errors: Counter[str] = field(default_factory=Counter)

    @property
    def rate(self) -> float:
        return len(self.cycles) / self.seconds

    def __str__(self) -> str:
        slowest = sorted(self.cycles)[int(0.95 * len(self.cycles))] if self.cycles else float("nan")
        return f"{self.rate:.1f} a second, 95th percentile {slowest:.2f} s, errors: {dict(self.errors) or 'none'}"


def session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=60), cookie_jar=aiohttp.DummyCookieJar())


async def fetch(client: aiohttp.ClientSession, method: str, url: str, expect: int, **more: object) -> str:
    async with client.request(method, url, allow_redirects=False, **more) as answer:  # type: ignore[arg-type]
        page = await answer.text()
        if answer.status != expect:
            raise Unexpected(f"{method} {answer.status}")
        return page


def step_of(page: str) -> str:
    return found[1] if (found := STEP.search(page)) else "none"


def answer_to(page: str) -> dict[str, str] | None:
    """What the rater sends from this page, if anything."""
    if (step := step_of(page)) == "task":
        first, second = MERIT.findall(AS_WRITTEN.sub("", page))
        return {"_task": TASK.findall(page)[0], "overall": "first" if first > second else "second", "_active": "0.1"}
    return dict(HIDDEN.findall(NEXT_FORM.findall(page)[0])) if step == "consent" else None


def rater(url: str) -> Cycle:
    """Sends as the page's script does, so the answer to one task brings the next."""
    on_screen: list[str] = []

    async def cycle(client: aiohttp.ClientSession) -> bool:
        page = on_screen.pop() if on_screen else await fetch(client, "GET", url, 200)
        if (answer := answer_to(page)) is None:
            if step_of(page) != "break":
                raise Unexpected(f"the page “{step_of(page)}”")
            return False
        on_screen.append(await fetch(client, "POST", url, 200, data=answer, headers={"Juryroom-Next-Page": "yes"}))
        return "_task" in answer

    return cycle


def drive(cycles: Sequence[Cycle], seconds: float, warm_up: float = WARM_UP) -> Run:
    """Counts the cycles that end within `seconds`, after the warm-up."""
    run, start = Run(seconds), time.perf_counter() + warm_up

    async def work(cycle: Cycle) -> None:
        async with session() as client:
            while (began := time.perf_counter()) < start + seconds and run.errors.total() < 500:
                if await _tried(cycle, client, run) and start < (now := time.perf_counter()) <= start + seconds:
                    run.cycles.append(now - began)

    asyncio.run(together(*map(work, cycles)))
    return run


def arrive(urls: Sequence[str], seconds: float, tasks: int = 2) -> Run:
    """Each opens their link, consents and does some tasks. A cycle here is all of that."""
    run, start = Run(seconds), time.perf_counter()

    async def visit(number: int, url: str) -> None:
        await asyncio.sleep(seconds * number / len(urls))
        async with session() as client:
            began, cycle = time.perf_counter(), rater(url)
            if sum([await _tried(cycle, client, run) for _ in range(1 + tasks)]) == tasks:
                run.cycles.append(time.perf_counter() - began)

    asyncio.run(together(*(visit(*one) for one in enumerate(urls))))
    run.seconds = time.perf_counter() - start
    return run


async def together(*work: Awaitable[None]) -> None:
    await asyncio.gather(*work)


async def _tried(cycle: Cycle, client: aiohttp.ClientSession, run: Run) -> bool:
    try:
        return await cycle(client)
    except (Unexpected, aiohttp.ClientError, TimeoutError) as error:
        run.errors[str(error) if isinstance(error, Unexpected) else type(error).__name__] += 1
        return False
