"""Adding 200 cases to a large study and to an empty one, while a simulated rater works in the large one.

python benchmarks/additions.py [--cases 200000] [--sqlite]
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from typing import Any

import crowd
import requests
from lead import PROTOCOL, Lead, json_lines, outputs
from services import Installation, Services

ADDED, ROUNDS = 200, 9


def ongoing_study(lead: Lead, cases: int) -> str:
    design = {"ongoing": True, "judgments_per_unit": 1}
    study = lead.call("POST", "studies/", json=PROTOCOL | {"design": design})["id"]
    if cases:
        lead.upload(study, "outputs", json_lines(outputs(cases, words=20)))
    lead.call("POST", f"studies/{study}/open/")
    lead.current_results(study)
    return str(study)


def seconds_to_add(lead: Lead, study: str, number: int) -> float:
    rows: list[dict[str, Any]] = [row | {"case": f"{number}-{row['case']}"} for row in outputs(ADDED)]
    for row in rows:
        row["prompt"] += f" {number}"
    started = time.perf_counter()
    assert lead.call("POST", f"studies/{study}/additions/", json={"outputs": rows})["judgments"] == ADDED
    return time.perf_counter() - started


def rate(url: str, until: list[bool]) -> list[float]:
    """Returns the seconds that each answer took, with the page after it."""
    session, waits = requests.Session(), []
    page = session.get(url).text
    while not until:
        started = time.perf_counter()
        page = session.post(url, crowd.answer_to(page)).text if crowd.answer_to(page) else session.get(url).text
        waits.append(time.perf_counter() - started)
        time.sleep(0.05)
    return waits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=200_000)
    parser.add_argument("--sqlite", action="store_true")
    given = parser.parse_args()
    with Services() as services, ThreadPoolExecutor(1) as beside:
        if not given.sqlite:
            services.start_postgresql(), services.start_redis()
        lead = Lead(site := Installation(services, "additions", sqlite=given.sqlite))
        large, empty = ongoing_study(lead, given.cases), [ongoing_study(lead, 0) for _ in range(ROUNDS)]
        done: list[bool] = []
        working = beside.submit(rate, site.urls[0] + lead.links(large, 1)[0], done)
        times = [
            (seconds_to_add(lead, large, number), seconds_to_add(lead, study, number))
            for number, study in enumerate(empty)
        ]
        done.append(True)
        to_large, to_empty = map(median, zip(*times, strict=True))
        print(f"{ADDED} cases: {to_large:.2f} s to {given.cases:,}, {to_empty:.2f} s to none")
        print(f"The ratio: {to_large / to_empty:.2f} (target 2)")
        waits = working.result()
        print(f"The rater's {len(waits)} answers meanwhile: median {median(waits):.3f} s, longest {max(waits):.3f} s")


if __name__ == "__main__":
    main()
