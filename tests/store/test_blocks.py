import errno
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import ser_bench
from helpers import SMALL, Notices, feature_recipe, invoke, planted, save, stored_predictions
from ser_bench.core.inputs import Inputs
from ser_bench.corpora.survey import usable_corpus
from ser_bench.errors import SerbenchError
from ser_bench.extractors.features import features_of
from ser_bench.extractors.mfcc import Mfcc
from ser_bench.options import Options
from ser_bench.recipe.load import load
from ser_bench.store.blocks import BlockWriter, files_of, find_rows, inputs_at
from ser_bench.store.entries import Store, clear

WIDE = """
import numpy as np

class Wide:
    holds_gil = False

    def extract(self, samples, rate):
        return np.full(100_000, samples.std())
"""


@pytest.fixture
def store(here):
    return Store(here / "cache" / "features" / ("a" * 32))


@pytest.fixture
def mapped(monkeypatch):
    """Small features are treated as large ones are."""
    monkeypatch.setattr("ser_bench.store.blocks._BLOCK_BYTES", 2**20)
    monkeypatch.setattr("ser_bench.store.blocks._SMALL_BYTES", 0)
    monkeypatch.setattr("ser_bench.extractors.features._READ_WHOLE_BYTES", 0)


def rows(count, width):
    """Digests that end in zero bytes, which NumPy's strings would drop, and their rows."""
    matrix = np.random.default_rng(0).normal(size=(count, width)).astype("f4")
    return [f"{number:08x}{0:024x}" for number in range(count)], matrix


def write(store, digests, matrix):
    with BlockWriter(store) as writer:
        for digest, row in zip(digests, matrix):
            writer.add(digest, row)
    return writer.places


def stored(store, digests):
    places = find_rows(store, digests)
    return inputs_at([places[digest] for digest in digests], ["x"] * places[digests[0]].width)


def features(recipe, cache="cache"):
    loaded, options = load(recipe), Options.of({"cache": cache, "jobs": 1})
    return features_of(loaded, usable_corpus([loaded], options), options)


def test_rows_come_back_in_any_order_from_files_that_workers_map(store, mapped):
    digests, matrix = rows(1000, 1000)
    write(store, digests, matrix)
    order = np.random.default_rng(1).permutation(1000)
    inputs = stored(store, [digests[row] for row in order])
    sent = pickle.dumps(inputs)
    assert len(files_of(inputs)) == 4 and len(sent) < matrix.nbytes / 100
    np.testing.assert_array_equal(pickle.loads(sent).read(), matrix[order])

    clear(store.folder.parents[1])
    assert not store.folder.exists()
    with pytest.raises(SerbenchError, match="has gone from the cache"):
        inputs.read()


def test_identity_follows_the_values_and_not_the_blocks(store):
    digests, matrix = rows(20, 3)
    write(store, digests[:7], matrix[:7])
    write(store, digests[7:], matrix[7:])
    identity = stored(store, digests).identity
    assert identity == Inputs.of(matrix, ["x"] * 3).identity
    store.clear()
    matrix[11, 2] += 1
    write(store, digests, matrix)
    assert stored(store, digests).identity != identity


def test_many_writers_of_one_row_leave_few_files_and_lose_nothing(store):
    digests, matrix = rows(200, 5)
    early = write(store, digests[:1], matrix[:1])
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda row: write(store, digests[row : row + 1], matrix[row : row + 1]), range(1, 200)))
    assert len(list(store.folder.iterdir())) <= 12
    np.testing.assert_array_equal(stored(store, digests).read(), matrix)
    np.testing.assert_array_equal(inputs_at(list(early.values()), ["x"] * 5).read(), matrix[:1])


def test_rows_are_kept_after_ctrl_c(store):
    digests, matrix = rows(1, 5)
    with pytest.raises(KeyboardInterrupt), BlockWriter(store) as writer:
        writer.add(digests[0], matrix[0])
        raise KeyboardInterrupt
    np.testing.assert_array_equal(stored(store, digests).read(), matrix)


def test_clearing_spares_a_users_array_with_a_blocks_name(store):
    write(store, *rows(3, 5))
    (block,) = store.folder.iterdir()
    mine = block.with_name("0" * 24 + block.name[24:])
    mine.write_bytes(block.read_bytes())
    clear(store.folder.parents[1])
    assert list(store.folder.iterdir()) == [mine]


@pytest.mark.parametrize("cache", ["cache", "file/cache"], ids=["writable", "read-only"])
@pytest.mark.parametrize("output", ["features.npz", "features.csv"])
def test_extract_never_holds_the_whole_matrix(here, mapped, monkeypatch, cache, output):
    monkeypatch.setattr("ser_bench.core.inputs._BATCH_ROWS", (2, 2))
    monkeypatch.setattr("ser_bench.extractors.compute._BATCH_CLIPS", 2)
    width = 100_000 if output.endswith("npz") else 5_000
    monkeypatch.setattr("ser_bench.store.blocks._BLOCK_BYTES", 8 * width)
    Path("file").touch()
    Path("wide.py").write_text(WIDE.replace("100_000", str(width)))
    recipe = SMALL | {"extractor": "wide.Wide", "dataset": {"name": "demo", "speakers": 8, "takes": 5}}
    ser_bench.extract(recipe | {"extractor": "mfcc"}, "imports.npz", cache=cache)
    tracemalloc.start()
    ser_bench.extract(recipe, output, cache=cache, jobs=1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 0.75 * 200 * width * 4


def test_a_row_that_is_not_finite_drops_its_clip_and_copies_and_is_not_cached(here, mapped, monkeypatch):
    recipe = SMALL | {"augment": ["noise"], "extractor": ["mfcc", {"name": "mfcc", "coefficients": 2}]}
    whole = features(recipe, "other")
    original, calls = Mfcc.extract, []

    def fails_once(self, samples, rate):
        calls.append(1)
        row = original(self, samples, rate)
        row[1] = np.inf if len(calls) == 60 + 5 else row[1]  # the copy of the fifth clip
        return row

    monkeypatch.setattr(Mfcc, "extract", fails_once)
    found = features(recipe | {"dataset": SMALL["dataset"] | {"on_bad_clip": "skip"}})
    assert found.corpus.skipped == ((whole.corpus.clips[4].file, "has no finite value from mfcc for mfcc1"),)
    assert found.inputs.names[-2:] == ["mfcc0_2", "mfcc1_2"]
    np.testing.assert_array_equal(found.inputs.read(), np.delete(whole.inputs.read(), [4, 64], axis=0))
    calls.clear()
    assert features(recipe).inputs.identity == whole.inputs.identity and len(calls) == 1


def test_a_cached_table_is_mapped_and_an_edit_leaves_no_copy(here, mapped, monkeypatch):
    monkeypatch.setattr("ser_bench.store.entries._SETTLED_SECONDS", -1)
    X, y = planted(60, 2)
    for values in (X, X.round(2)):
        recipe = feature_recipe(values, y)
        first, second = features(recipe).inputs, features(recipe).inputs
        np.testing.assert_array_equal(second.read(), values.astype("f4"))
        assert files_of(first) == files_of(second) == list((here / "cache").rglob("*.npy")) != []


def test_a_full_disk_is_an_error_that_names_the_cache(here, monkeypatch):
    ser_bench.check(SMALL, cache="cache")

    def full(path, content):
        raise OSError(errno.ENOSPC, "No space left on device")

    recipe = save(SMALL | {"extractor": "lpc"})
    monkeypatch.setattr(Path, "write_bytes", full)
    result = invoke("run", recipe, "--cache", "cache")
    assert result.exit_code == 1 and f"{here / 'cache'}: No space left on device. Free some space" in result.stderr


@pytest.mark.parametrize("shared", [True, False])
def test_dask_workers_map_the_blocks_or_are_sent_the_features(here, mapped, monkeypatch, shared):
    distributed = pytest.importorskip("distributed")
    expected = stored_predictions(ser_bench.run(SMALL, cache="cache"))
    if not shared:
        monkeypatch.setattr("ser_bench.extractors.features.files_of", lambda inputs: [here / "elsewhere"])
    notices = Notices()
    settings = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**settings) as cluster:
        run = ser_bench.run(SMALL, cache="cache", scheduler=cluster.scheduler_address, progress=notices)
    assert stored_predictions(run) == expected
    assert ("Not every worker can read" in notices) != shared
