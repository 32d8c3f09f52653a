from pathlib import Path

import pytest
import soundfile
import soxr
import yaml

import ser_bench
from helpers import stored_predictions, write_table
from ser_bench import InputError


def resample(file, rate):
    samples, own = soundfile.read(file)
    soundfile.write(file, soxr.resample(samples, own, rate), rate)


def test_a_few_clips_far_below_the_others_rate_are_bad(recordings):
    expected = stored_predictions(ser_bench.run(write_table(recordings[1:])))
    resample(recordings[0][0], 8000)
    recipe = write_table(recordings)
    with pytest.raises(InputError, match=r"s01_anger_00\.wav has a rate of 8000 Hz, far below the others' 16000"):
        ser_bench.run(recipe)
    assert stored_predictions(ser_bench.run(recipe, ["dataset.on_bad_clip=skip"])) == expected
    assert ser_bench.run(recipe, ["audio.rate=8000"]).metrics["n_clips"] == 60


def test_many_clips_at_a_lower_rate_bring_all_down_and_are_named(recordings):
    for file, *_ in recordings[:15]:
        resample(file, 8000)
    resample(recordings[-1][0], 48000)
    provenance = ser_bench.run(write_table(recordings)).provenance
    assert provenance["sample_rate"] == 8000 and "the rate of audio/s01_anger_00.wav" in provenance["notices"][0]


@pytest.mark.parametrize("job", [ser_bench.run, ser_bench.check])
def test_a_wrong_root_is_one_error_with_the_right_one(recordings, job):
    recipe = write_table([[Path(file).name, *rest] for file, *rest in recordings])
    with pytest.raises(InputError, match="60 of the 60 recordings") as stop:
        job(recipe)
    *_, line = lines = str(stop.value).splitlines()
    recipe["dataset"] |= yaml.safe_load(line)
    assert len(lines) == 2 and ser_bench.run(recipe).metrics["n_clips"] == 60


def test_names_without_their_extension_are_explained(recordings):
    with pytest.raises(InputError, match="write the files' extensions"):
        ser_bench.run(write_table([[file.removesuffix(".wav"), *rest] for file, *rest in recordings]))


def test_many_bad_clips_are_not_all_printed(recordings):
    for file, *_ in recordings[:50]:
        Path(file).write_text("junk")
    with pytest.raises(InputError, match="and 20 more, which `serbench check` lists"):
        ser_bench.run(write_table(recordings))
    assert len(ser_bench.check(write_table(recordings))["bad"]) == 50
