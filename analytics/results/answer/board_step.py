"""The next step on a leaderboard, which never ends and ships nothing by itself."""

from analytics.results.answer.next_step import MOST_NAMED, Step
from analytics.results.types.board import Board
from juryroom.core.counts import counted
from juryroom.core.messages import Message, listed, plural


def step_on_board(board: Board) -> Step:
    if placing := board.named("placing"):
        names = listed(placing) if len(placing) <= MOST_NAMED else counted(len(placing), "system")
        reason = Message("Still being placed: {systems}.", systems=names)
        return Step(Message("Keep rating."), reason, Message("Placing"), "info")
    reason = plural("{count} entrant has been tried.", "{count} entrants have been tried.", board.entrants)
    return Step(Message("Add the next system."), reason, Message("All placed"), "info")
