"""Each turn of a conversation is a case. Its name ties it to the first turn, in any file that carries it."""

import re

LATER_TURN = re.compile(r"(.+) turn \d+", re.DOTALL)


def case_of_turn(question: str, turn: int) -> str:
    return question if turn == 1 else f"{question} turn {turn}"


def first_turn_of(case: str) -> str:
    return later[1] if " turn " in case and (later := LATER_TURN.fullmatch(case)) else case
