"""Pays in each currency whose decimals Babel 2.19 changed, and writes the backup. See README.md."""

import babel
import time_machine
from write_files import FOLDER, START, call_command, make_team, samples, secret_key, write_backup

PAYS = (
    {"currency": "HUF", "per_task": "150"},
    {"currency": "IDR", "per_task": "1500.25"},
    {"currency": "COP", "per_hour": "36000"},
    {"currency": "RSD", "per_task": "50"},
)


def main(clock):
    assert babel.__version__ == "2.17.0"
    call_command("migrate", verbosity=0)
    secret_key.require_the_installations()
    team = make_team()
    for pay in PAYS:
        study = team.open_study(pay=pay)
        rater = study.rater()
        rater.answer(samples.taking(clock, 60))
        team.call("POST", "payouts/prepare/", json={"study": study.id})
        bonus = {"kind": "bonus", "amount": "700", "note": "For careful work."}
        study.call("POST", f"raters/{rater.name}/ledger/", json=bonus)
        study.results()
    write_backup(FOLDER / "babel-2.17.zip")


if __name__ == "__main__":
    with time_machine.travel(START, tick=False) as traveller:
        main(traveller)
