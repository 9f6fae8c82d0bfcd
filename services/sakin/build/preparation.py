"""What is settled before a build's work starts: its tokenizer, the normal forms, and its plan."""

import hashlib
import shutil
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from sakin.build.encoding import Vocabulary
from sakin.build.loading import Unit, batches_of, manifest_of, masking
from sakin.build.manifest import BuildPlan
from sakin.build.spec import CUTTING_PASSES, NOT_IN_THE_RESULT, Spec
from sakin.core import layout
from sakin.core.errors import RecipeError, SnapshotError
from sakin.core.extras import require_extra
from sakin.core.masking import mask_value
from sakin.core.recipe import differences
from sakin.publish.plan import without_secrets
from sakin.scorers.tokenizer import Tokenizer, find_tokenizer
from sakin.stages.pii.presidio import model_folder
from sakin.stores.assets import checksum, fetch_asset
from sakin.stores.objects import ObjectStore, replacing

_ABOUT_A_SNAPSHOT = ("recipe", "stage_versions", "models", "libraries", "ledger")


def shown(value: Any) -> Any:
    return mask_value(masking().masker, without_secrets(value))


class Preparation:
    def __init__(self, spec: Spec, units: Sequence[Unit]) -> None:
        self._spec, self._units = spec, units
        self._file = find_tokenizer(spec.tokenizer.model) if spec.tokenizer else None
        self._tokenizer = Tokenizer(self._file) if self._file else None
        if spec.tokenizer and self._tokenizer:
            eos, bos = spec.tokenizer.eos, spec.tokenizer.bos
            self._marks = (
                self._tokenizer.mark("eos", eos),
                self._tokenizer.mark("bos", bos if bos is not True else None) if bos else None,
            )
        manifests = {
            unit.snapshot: manifest_of(unit.snapshot)
            for unit in {each.snapshot: each for each in units}.values()
            if unit.snapshot
        }
        self.snapshots = {
            location: {key: each[key] for key in _ABOUT_A_SNAPSHOT} for location, each in manifests.items()
        }
        self.notices = list(self._mismatches())
        self._refuse_to_cut_chats()

    def _refuse_to_cut_chats(self) -> None:
        """A cut could leave a question without its answer, and the text unlike its messages."""
        contents = {location: about["recipe"]["read"]["content"] for location, about in self.snapshots.items()}
        for chats in sorted({unit.input for unit in self._units if contents.get(unit.snapshot or "") == "chat"}):
            for name in CUTTING_PASSES:
                if (settings := getattr(self._spec.passes, name)) and chats in (settings.inputs or [chats]):
                    raise RecipeError(f"passes.{name} would cut the chats of {chats}; give it `inputs` without them")

    def _mismatches(self) -> Iterator[str]:
        if not self._tokenizer:
            return
        wanted: Literal["NFC", "NFKC"] = "NFKC" if self._tokenizer.folds_width else "NFC"
        for unit in {(each.input, each.snapshot): each for each in reversed(self._units)}.values():
            if unit.snapshot:
                form = self.snapshots[unit.snapshot]["recipe"].get("normalize", {}).get("form")
            else:
                texts = [document.text for document in next(batches_of(unit, self._spec)).documents]
                forms: list[Literal["NFC", "NFKC"]] = [wanted, "NFC"]
                form = next(
                    (each for each in forms if all(unicodedata.is_normalized(each, text) for text in texts)), None
                )
            if form != wanted:
                effect = (
                    "The tokenizer will change the text, so the tokens will not decode to it"
                    if wanted == "NFKC"
                    else "The model will not see every form of character that it will meet"
                    if form
                    else "One letter may be spelled in two ways"
                )
                yield f"{unit.input} is in {form or 'no normal form'}, but the tokenizer goes with {wanted}. {effect}."

    def vocabulary(self, work: Path) -> Vocabulary | None:
        if not (self._file and self._tokenizer):
            return None
        with replacing(copy := work / f"tokenizer{self._file.suffix}") as temporary:
            shutil.copyfile(self._file, temporary)
        return Vocabulary(copy, self._tokenizer.size, *self._marks)

    def plan(self) -> BuildPlan:
        spec, models = self._spec, {"tokenizer": checksum(self._file)} if self._file else {}
        if semantic := spec.passes.semantic:
            require_extra("transformers", "passes.semantic", "torch", "transformers")
            for number, address in enumerate(semantic.addresses()):
                models[f"passes.semantic[{number}]"] = checksum(fetch_asset(address, "passes.semantic"))
        for language, model in spec.passes.anonymity.presidio.items() if spec.passes.anonymity else ():
            require_extra("presidio", setting := f"passes.anonymity.presidio.{language}", "presidio_analyzer")
            models[setting] = checksum(model_folder(model, setting) / "ner")
        digests = {name: hashlib.sha256() for name in spec.inputs}
        for unit in self._units:
            for file in unit.source.files:
                digests[unit.input].update(f"{file.key} {file.size} {file.version}\n".encode())
        settings = shown(spec.model_dump(mode="json", exclude=NOT_IN_THE_RESULT))
        files = {name: digest.hexdigest() for name, digest in digests.items()}
        return BuildPlan(spec=settings, priority=list(spec.inputs), files=files, models=models)


def _given(settings: Any) -> Any:
    """Leaves out unset settings, so that a spec stored before they existed still compares equal."""
    if isinstance(settings, dict):
        return {key: _given(value) for key, value in settings.items() if value is not None}
    return list(map(_given, settings)) if isinstance(settings, list) else settings


def hold_to_plan(store: ObjectStore, plan: BuildPlan) -> None:
    """Begins the build, or checks that it was begun with the same spec, input and models."""
    if (stored := store.read(layout.PLAN)) is None:
        if any(not key.startswith((layout.WORK, layout.STATE)) for key in store.keys("")):
            raise SnapshotError(f"{store.root} holds files that this build did not write; choose another output")
        return store.write(layout.PLAN, plan.model_dump_json(indent=2).encode())
    try:
        before = BuildPlan.model_validate_json(stored)
    except ValueError:
        raise SnapshotError(f"{store.root} holds something that is no build; choose another output") from None
    changes = [
        *differences(_given(before.spec), _given(plan.spec)),
        *differences(before.models, plan.models, "the checksum of "),
    ]
    changes += ["the inputs are in another order"] if before.priority != plan.priority else []
    changes += [
        f"the files of {name} have changed" for name in plan.files if before.files.get(name) != plan.files[name]
    ]
    if changes:
        lines = "\n  ".join([f"{store.root} was begun with another spec or input:", *changes[:10]])
        raise SnapshotError(f"{lines}\nUse another output, or delete this one to start again.")
    return None
