"""What the migration makes of studies that were stored before outputs had a `blinding`."""

from importlib import import_module

import pytest
from django.apps import apps
from django.db import transaction

from juryroom import analyze
from juryroom.core.fingerprint import fingerprint
from studies.formats.chain import checksum_of, frozen_hash
from studies.lifecycle.drafts import create_once
from studies.models import Gold, Output
from studies.models import Study as StudyRow
from studies.protocol.schema import Protocol
from studies.work import material
from tests.support.team import Study

migration = import_module("studies.migrations.0007_blind_stored_outputs")

# Each output, and the masked text that was stored for it.
STORED = {
    "<think>Hmm.</think>我是豆包，由字节跳动开发。": None,
    "OpenAI released GPT-4 in March 2023.": "[name] released [name] in March 2023.",
}
AS_SEEN_THEN = {masked or output for output, masked in STORED.items()}
AS_SEEN_TODAY = {"我是[name]，由[name]开发。", "OpenAI released GPT-4 in March 2023."}


def without_new_keys(document):
    new_keys = ("mask_terms", "reasoning", "ongoing")
    design = {key: value for key, value in document["design"].items() if key not in new_keys}
    return {key: value for key, value in document.items() if key != "public_title"} | {"design": design}


def stored_before(team, state, outputs=STORED, **design):
    study = team.draft(design=design, exam={"items": 0})
    rows = [
        {"prompt": "Hi", "system": name, "output": text} for name, text in zip(("A", "gpt-4o"), outputs, strict=True)
    ]
    study.upload("outputs", rows)
    study.upload("gold", [{"prompt": "Gold", "first": next(iter(STORED)), "second": "No.", "answer": "first"}])
    for output in Output.objects.all():
        Output.objects.filter(pk=output.pk).update(
            blinding=None, masked=outputs[output.content], length=len(output.content)
        )
    Gold.objects.update(blinding=None, masked=None)
    if state != "draft":
        study.call("POST", "open/")
    row = StudyRow.objects.get()
    row.document, row.state = without_new_keys(row.document), state
    if state != "draft":
        row.protocol_hash = frozen_hash(row.document, row.preregistration["checksums"])
        row.preregistration |= {"protocol": row.document, "hash": row.protocol_hash}
    row.save()
    migration.blind_stored_outputs(apps, None)
    return study


def preview(study):
    return set(study.call("GET", "preview/")["outputs"])


@pytest.mark.parametrize(
    ("state", "seen"),
    [("draft", AS_SEEN_TODAY), ("open", AS_SEEN_TODAY), ("paused", AS_SEEN_TODAY), ("closed", AS_SEEN_THEN)],
)
def test_raters_to_come_get_the_new_blind_and_a_closed_study_shows_what_was_seen(team, rows, state, seen):
    study = stored_before(team, state)
    assert preview(study) == seen
    assert Gold.objects.get().shown_outputs[0] in seen
    clone = Study(team, study.call("POST", "clone/", json={})["id"])
    assert preview(clone) == AS_SEEN_TODAY
    assert [output["system"] for output in clone.every("masks/")] == [None, "A"]


@pytest.mark.parametrize("state", ["open", "closed"])
def test_the_hash_and_the_preregistration_stay(team, rows, tmp_path, state):
    study = stored_before(team, state)
    row = StudyRow.objects.get()
    assert checksum_of(material.output_rows(row)) == row.preregistration["checksums"]["outputs"]
    assert "mask_terms" not in study.call("GET", "downloads/preregistration.txt").text
    assert [change["key"] for change in study.amend(claim="A wins.")["changes"]] == ["claim"]
    (tmp_path / "bundle.zip").write_bytes(study.call("GET", "bundle/").content)
    assert row.protocol_hash[:12] in analyze(tmp_path / "bundle.zip").report()


def test_a_running_study_keeps_its_units_though_an_output_turns_out_empty(team, rows):
    stored_before(team, "open", {"<think>Hmm.": None, "Yes.": None}, empty_outputs="exclude")
    assert len(list(material.frozen_layout(StudyRow.objects.get()).units())) == 1


def test_an_idempotency_key_from_before_still_gives_its_study(team, rows):
    protocol = Protocol.model_validate({"title": "Once", "criteria": [{"key": "overall"}]})
    study, _ = create_once(team.id, protocol, "key", actor="test")
    StudyRow.objects.update(created_as=fingerprint(without_new_keys(protocol.document())))
    with transaction.atomic():
        assert create_once(team.id, protocol, "key", actor="test") == (study, False)
