"""The team's corrections to what is masked and hidden in a draft. Making one twice changes nothing more."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from juryroom.core.chunks import batched
from juryroom.core.errors import Conflict, Problem, Refusal
from juryroom.core.messages import Message
from studies.content.blinded_columns import MasksByText, text_key, turns_of, whole_text
from studies.content.blinding import ranges_of
from studies.content.ranges import Range, is_covered, merged
from studies.content.terms import find_spellings
from studies.content.turns import content_digest
from studies.lifecycle.blinding.passages import UNDONE, Kind, Text, text_by_id, text_of_output, texts_of_gold
from studies.lifecycle.blinding.refresh import refresh_gold, refresh_outputs
from studies.lifecycle.drafts import require_draft
from studies.models import AddedMask, BlindingDecision, Output, Study
from studies.work.locking import change_study

Action = BlindingDecision.Action
UNDOING = {"masked": Action.UNMASK, "hidden": Action.UNHIDE}
MOST_OUTPUTS = 1000  # That one passage is masked in at once.


def undo_passage(study: Study, output: str, kind: Kind, passage: Range, *, actor: str) -> None:
    """Has raters see a passage as it was written."""
    with change_study(study, "study.undo_mask", actor=actor, output=output, kind=kind, passage=passage) as study:
        require_draft(study)
        text = text_by_id(study, output)
        decisions = study.blinding_decisions.filter(text_key=_key_of(text))
        if decisions.filter(action=UNDOING[kind], start=passage[0], end=passage[1]).exists():
            if passage not in ranges_of(text.blinding, kind):
                return
        elif passage not in ranges_of(text.blinding, kind) + ranges_of(text.blinding, UNDONE[kind]):
            raise _no_such_passage()
        if kind == "masked":
            decisions.filter(action=Action.MASK, start__lt=passage[1], end__gt=passage[0]).delete()
        _record_decisions(study, [(text, passage)], UNDOING[kind])
        _reblind_same_prompts(study, [text])


def redo_passage(study: Study, output: str, kind: Kind, passage: Range, *, actor: str) -> None:
    """Masks or hides a passage again after it was undone."""
    with change_study(study, "study.redo_mask", actor=actor, output=output, kind=kind, passage=passage) as study:
        require_draft(study)
        text = text_by_id(study, output)
        if is_covered(passage, merged(ranges_of(text.blinding, kind))):
            return
        if passage not in ranges_of(text.blinding, UNDONE[kind]):
            raise _no_such_passage()
        decisions = study.blinding_decisions.filter(text_key=_key_of(text), action=UNDOING[kind])
        decisions.filter(start__lt=passage[1], end__gt=passage[0]).delete()
        _reblind_same_prompts(study, [text])


def add_mask(study: Study, words: str, *, output: str = "", case: str = "", system: str = "", actor: str) -> int:
    """Masks these words everywhere, or in the output, case or system given. Returns how many outputs have them."""
    # The log leaves the system out: under a seal, it would tell an adjudicator whose output has the mask.
    with change_study(study, "study.add_mask", actor=actor, output=output, case=case) as study:
        require_draft(study)
        texts, passages = [], []
        for text in [text_by_id(study, output)] if output else _texts_in(study, case, system):
            if spellings := find_spellings(whole_text(text.content), [words]):
                texts.append(text)
                passages += [(text, spelling) for spelling in spellings]
            if len(texts) > MOST_OUTPUTS:
                too_common = Message(
                    "That stands in over {most:,} outputs. Add it to `design.mask_terms`, or give a case.",
                    most=MOST_OUTPUTS,
                )
                raise Refusal(Problem(too_common, field="text"))
        if not texts:
            message = _("“{words}” was not found there. Copy it as the output has it.").format(words=words)
            raise Refusal(Problem(message, field="text"))
        _record_decisions(study, passages, Action.MASK)
        if not output:
            AddedMask.objects.get_or_create(
                organization_id=study.organization_id, study=study, words=words, case=case, system=system
            )
        _reblind_same_prompts(study, texts)
    return len(texts)


def remove_mask(study: Study, words: str, *, case: str = "", system: str = "", actor: str) -> None:
    """Takes back a mask that was added with these very words, case and system."""
    with change_study(study, "study.remove_mask", actor=actor, case=case) as study:
        require_draft(study)
        deleted, _ = study.added_masks.filter(words=words, case=case, system=system).delete()
        if not deleted:
            return
        texts, passages = [], set()
        for text in _texts_in(study, case, system):
            if spellings := find_spellings(whole_text(text.content), [words]):
                texts.append(text)
                key = _key_of(text)
                passages |= {(key, start, end) for start, end in spellings}
        decisions = study.blinding_decisions.filter(action=Action.MASK)
        ids = [row.pk for row in decisions if (row.text_key, row.start, row.end) in passages]
        for batch in batched(ids, 500):
            decisions.filter(pk__in=batch).delete()
        _reblind_same_prompts(study, texts)


def adopt_masks(study: Study, masks: MasksByText) -> None:
    """Records another study's masks, for the gold that is about to be stored."""
    owner = {"organization_id": study.organization_id, "study": study}
    decisions = []
    for key, ranges in masks.items():
        for start, end in ranges:
            decisions.append(BlindingDecision(text_key=key, action=Action.MASK, start=start, end=end, **owner))
    BlindingDecision.objects.bulk_create(decisions, ignore_conflicts=True)


def _texts_in(study: Study, case: str, system: str) -> Iterator[Text]:
    outputs = Output.objects.filter(case__study=study).select_related("case", "system")
    if case:
        outputs = outputs.filter(case__key=case)
    if system:
        outputs = outputs.filter(system__name=system)
    yield from map(text_of_output, outputs.iterator(200))
    if not system:
        for item in study.gold.iterator(200):
            if case in ("", str(item)):
                yield from texts_of_gold(item)


def _record_decisions(study: Study, passages: list[tuple[Text, Range]], action: str) -> None:
    keys = {text.id: _key_of(text) for text in {text.id: text for text, _ in passages}.values()}
    owner = {"organization_id": study.organization_id, "study": study}
    BlindingDecision.objects.bulk_create(
        (
            BlindingDecision(text_key=keys[text.id], action=action, start=start, end=end, **owner)
            for text, (start, end) in passages
        ),
        ignore_conflicts=True,
    )


def _reblind_same_prompts(study: Study, texts: list[Text]) -> None:
    """Blinds all texts for these prompts again, as another system or a gold item may have the very same text."""
    prompts = {content_digest(text.prompt) for text in texts}
    refresh_outputs(study, Output.objects.filter(case__study=study, case__prompt_digest__in=prompts))
    refresh_gold(study, study.gold.filter(prompt_digest__in=prompts))


def _key_of(text: Text) -> str:
    return text_key(text.prompt, turns_of(text.content))


def _no_such_passage() -> Conflict:
    return Conflict(_("That output has no such passage. Load the list again."))
