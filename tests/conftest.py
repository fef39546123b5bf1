import os
from pathlib import Path

import hypothesis
import pytest

from nomena.local import load_annotator
from tests import samples
from tests.standin import StandIn

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The public corpora and dictionaries, which are not part of the repository."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("NOMENA_TEST_DATA", default))
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{folder} is missing.")
    return folder


@pytest.fixture(scope="session")
def medic_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("medic") / "CTD_diseases.tsv"
    path.write_text(samples.medic_tsv())
    return path


@pytest.fixture(scope="session")
def taxdump_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("taxdump") / "taxdump.tar.gz"
    path.write_bytes(samples.tar_gz(samples.taxdump_tables()))
    return path


@pytest.fixture(scope="session")
def annotator():
    """The shipped models over the starter vocabularies."""
    return load_annotator(device="cpu")


@pytest.fixture(scope="session")
def standin():
    with StandIn() as server:
        yield server
