"""`nomena train` and `nomena reproduce`. Neither needs a server."""

import hashlib
import json
import logging
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from annotator.entity_types import ENTITY_TYPES
from annotator.methods import METHODS
from nomena.options import ALL_TYPES, Device, Threads, Types, chosen_from, use_threads
from portal.home import Home

Data = Annotated[Path, Option(exists=True, file_okay=False, help="See docs/methods.md.")]
Quick = Annotated[bool, Option("--quick", help="A small run, which only shows that all works.")]


def _start(threads: int | None) -> None:
    use_threads(threads)
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("annotator").setLevel(logging.INFO)


def train(
    data: Data,
    output: Annotated[Path, Option(file_okay=False, help="For the models and checkpoints.")],
    methods: Annotated[
        str, Option(help=", ".join(METHODS))
    ] = "default-recognizer,default-normalizer",
    types: Types = ALL_TYPES,
    corpora: Annotated[
        str, Option(help="Of ncbi, cdr, biored, s1000 and ppr. Else all of the type's.")
    ] = "",
    score_test: Annotated[
        bool, Option("--score-test", help="Put test scores on the cards too.")
    ] = False,
    refit: Annotated[bool, Option("--refit", help="Train on the tuning splits too.")] = False,
    quick: Quick = False,
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Train models. Run again with the same --output, it resumes."""
    method_names = chosen_from(METHODS, methods, "--methods")
    type_names = chosen_from(ENTITY_TYPES, types, "--types")

    from annotator.devices import choose_device
    from annotator.training.data import CORPORA, DataFolder
    from annotator.training.recipes import RECIPES
    from annotator.training.run import train_model, with_scores
    from dictionaries.starters import read_starter, starter_path

    _start(threads)
    folder = DataFolder(data, quick)
    asked = chosen_from(CORPORA, corpora, "--corpora") if corpora else list(CORPORA)
    flags = " --quick" * quick + " --refit" * refit
    # Other corpora or flags make other models, which must not pass for these.
    variant = "".join(f"-{key}" for key in asked if corpora) + flags.replace(" -", "")
    for name in type_names:
        entity_type, recipe = ENTITY_TYPES[name], RECIPES[name]
        if not (keys := [key for key in asked if key in recipe.corpora]):
            continue
        vocabularies = [
            read_starter(starter_path(name)),
            *([folder.medic()] if recipe.with_medic else []),
        ]
        work = output / f"work{variant}"
        materials = folder.materials(entity_type, keys, vocabularies, choose_device(device), work)
        materials = materials.refitted() if refit else materials
        for method in (METHODS[method_name] for method_name in method_names):
            options = f"--methods {method.name} --types {name} --corpora {','.join(keys)}"
            command = f"nomena train --data DIR --output DIR {options}{flags}"
            target = output / f"{name}-{method.name.removeprefix('default-')}{variant}"
            model = train_model(method, materials, target, command)
            if score_test:
                tests = {f"{CORPORA[k].name} test": folder.test_split(k, entity_type) for k in keys}
                model = with_scores(model, {k: v for k, v in tests.items() if v}, materials)
            print(model.folder, json.dumps(model.card.scores))


def reproduce(
    data: Data,
    quick: Quick = False,
    format: Annotated[Literal["table", "jsonl"], Option(help="A table has rank 1 only.")] = "table",
    systems: Annotated[str, Option(help="Separated by commas. Else all.")] = "",
    work: Annotated[
        Path | None, Option(file_okay=False, help="For what is kept. Else the home's cache.")
    ] = None,
    device: Device = "auto",
    threads: Threads = None,
) -> None:
    """Run the papers' experiments. Run again, it resumes."""
    from annotator.devices import choose_device
    from annotator.training.data import DataFolder
    from annotator.training.reproduce import Reproduction

    _start(threads)
    place = hashlib.sha256(bytes(data.resolve())).hexdigest()[:12]
    kept = (work or Home.locate().create().cache / "reproduce" / place) / (
        "quick" if quick else "full"
    )
    reproduction = Reproduction(DataFolder(data, quick), kept, choose_device(device))
    experiments = reproduction.experiments()
    known = dict.fromkeys(experiment.system for experiment in experiments)
    asked = chosen_from(known, systems, "--systems") if systems else known
    for experiment in (e for e in experiments if e.system in asked):
        for result in reproduction.results(experiment):
            if format == "jsonl":
                print(json.dumps(result._asdict()), flush=True)
            elif not result.metric.startswith("rank") or result.metric.startswith("rank1_"):
                print("{:28} {:8} {:6} {:44} {:6.2f}".format(*result), flush=True)
