import io
import tracemalloc

import av
import numpy as np
import pytest
import scipy.signal
import soundfile
import soxr

from ser_bench.audio import twins
from ser_bench.audio.scan import Sound, scan
from ser_bench.audio.signature import CELLS, LAYOUT, Folding, packed, ripples, signatures
from ser_bench.audio.twins import find_twins
from ser_bench.corpora.clips import Clip
from ser_bench.corpora.demo import Demo
from ser_bench.options import Options

RATE = 16_000


@pytest.fixture(scope="module")
def voices(tmp_path_factory):
    """Twenty utterances: two takes of each speaker and emotion."""
    options = Options.of({"cache": str(tmp_path_factory.mktemp("cache"))})
    clips = Demo(speakers=2, takes=2, seed=0).clips(options)
    return [soundfile.read(clip.path, dtype="float32")[0] for clip in clips]


def twins_of(folder, recordings):
    """Saves each (samples, rate) or (samples, rate, subtype) as a WAV, and finds the twins among the files."""
    clips = []
    for number, (samples, rate, *subtype) in enumerate(recordings):
        path = folder / f"{number}.wav"
        soundfile.write(path, np.clip(samples, -1, 1), rate, *subtype)
        clips.append(Clip(path.name, path, ""))
    return find_twins(scan(clips, Options.of({"cache": str(folder / "cache")}))).tolist()


def signature(samples, rate):
    folding = Folding(rate)
    folding.add(samples)
    return signatures([folding.folded()])[0]


def at_peak(samples, peak):
    return samples * (peak / np.abs(samples).max())


def at_rate(samples, rate):
    return soxr.resample(samples, RATE, rate), rate


def through_codec(samples, rate, codec, container, bit_rate):
    file = io.BytesIO()
    with av.open(file, "w", format=container) as output:
        stream = output.add_stream(codec, rate=rate, layout="mono", bit_rate=bit_rate)
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate = rate
        output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    file.seek(0)
    with av.open(file) as source:
        frames = list(source.decode(audio=0))
    return np.concatenate([frame.to_ndarray()[0] for frame in frames]), frames[0].sample_rate


def through_vorbis(samples):
    file = io.BytesIO()
    soundfile.write(file, samples, RATE, format="OGG", subtype="VORBIS")
    file.seek(0)
    return soundfile.read(file)


def through_telephone(samples):
    band = scipy.signal.butter(4, [300, 3400], "bandpass", fs=RATE, output="sos")
    return *at_rate(scipy.signal.sosfilt(band, samples), 8_000), "ULAW"


def with_noise(samples, decibels):
    return samples + np.random.default_rng(0).normal(0, samples.std() * 10 ** (-decibels / 20), len(samples))


def sine(hertz, seconds):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * RATE)) / RATE)


COPIES = {
    "quieter": lambda x: (0.9 * x, RATE),
    "very quiet": lambda x: (at_peak(x, 0.003), RATE),
    "clipped": lambda x: (at_peak(x, 1.5), RATE),
    "inverted": lambda x: (-x, RATE),
    "offset": lambda x: (at_peak(x, 0.05) + 0.2, RATE),
    "4 kHz": lambda x: at_rate(x, 4_000),
    "odd rate": lambda x: at_rate(x, 11_025),
    "44.1 kHz": lambda x: at_rate(x, 44_100),
    "stereo": lambda x: (np.column_stack([x, 0.5 * x]), RATE),
    "8 bits": lambda x: (at_peak(x, 0.9), RATE, "PCM_U8"),
    "mu-law": lambda x: (*at_rate(x, 8_000), "ULAW"),
    "telephone": through_telephone,
    "mp3": lambda x: through_codec(x, RATE, "libmp3lame", "mp3", 32_000),
    "aac": lambda x: through_codec(*at_rate(x, 22_050), "aac", "adts", 48_000),
    "opus": lambda x: through_codec(*at_rate(0.3 * x, 48_000), "libopus", "ogg", 32_000),
    "vorbis": through_vorbis,
    "padded": lambda x: (np.pad(x, (7_777, 23_456)), RATE),
    "trimmed": lambda x: (x[123:-456], RATE),
    "noisy": lambda x: (with_noise(x, 20), RATE),
}


@pytest.mark.parametrize("kind", COPIES)
def test_a_copy_is_the_twin_of_its_source_and_of_no_other_take(tmp_path, voices, kind):
    sources = [(voice, RATE) for voice in voices]
    copies = [COPIES[kind](voice) for voice in voices[:5]]
    assert twins_of(tmp_path, sources + copies) == [*range(20), *range(5)]


@pytest.mark.parametrize("seconds", [0.1, 0.5, 10])
def test_all_copies_of_a_short_or_a_long_clip_are_one_group(tmp_path, voices, seconds):
    speech, size = np.concatenate(voices), round(seconds * RATE)
    clip, other = speech[1000 : 1000 + size], speech[-size:]
    recordings = [(other, RATE), (clip, RATE)]
    recordings += [COPIES[kind](clip) for kind in ("quieter", "44.1 kHz", "padded")]
    assert twins_of(tmp_path, recordings) == [0, 1, 1, 1, 1]


@pytest.mark.parametrize("seconds", [0.1, 0.3, 0.7])
def test_neighbouring_segments_are_not_twins(tmp_path, voices, seconds):
    speech, size = np.concatenate(voices), round(seconds * RATE)
    segments = [(speech[start : start + size], RATE) for start in range(0, len(speech) - size, size)]
    assert twins_of(tmp_path, segments) == list(range(len(segments)))


@pytest.mark.parametrize("seconds", [0.3, 1, 1.3])
def test_tones_of_different_pitch_are_not_twins(tmp_path, seconds):
    pitches = [50, 60, 220, 230, 301, 305, 392, 690, 1244, 1249, 1420, 1450, 4100, 5000]
    tones = [(sine(hertz, seconds), RATE) for hertz in pitches]
    assert twins_of(tmp_path, [*tones, (0.5 * sine(220, seconds), RATE)]) == [*range(len(tones)), 2]


def test_a_shared_hum_or_background_makes_no_twins(tmp_path, voices):
    random = np.random.default_rng(0)
    pauses = [(0.2 * sine(150, 1.3) + random.normal(0, 0.002, round(1.3 * RATE)), RATE) for _ in range(10)]
    backed = [(with_noise(voice[: RATE // 4 * 3], 10), RATE) for voice in voices]
    assert twins_of(tmp_path, pauses + backed) == list(range(30))


def test_silence_and_tiny_clips_have_only_exact_twins(tmp_path, voices):
    clips = [np.zeros(RATE), np.zeros(RATE + 1), np.zeros(RATE), voices[0][999:1099], voices[0][999:1099], [0.5]]
    assert twins_of(tmp_path, [(clip, RATE) for clip in clips]) == [0, 1, 0, 3, 3, 5]


def test_sounds_without_signatures_are_twins_by_their_digest():
    assert find_twins([Sound(digest) for digest in "abacb"]).tolist() == [0, 1, 0, 3, 1]
    assert find_twins([]).tolist() == []


@pytest.mark.parametrize("rate", [8_000, 11_025])
def test_the_signature_is_the_ripple_of_the_whole_clips_spectrum(rate):
    samples = np.random.default_rng(0).normal(size=round(2.3 * rate)) * np.hanning(round(2.3 * rate))
    magnitudes = np.abs(np.fft.rfft(samples, 3 * rate))[3 * 100 :: 3 * 2]  # from 100 Hz, in steps of 2 Hz
    steps, cell = np.diff(magnitudes), np.arange(512)
    expected = steps[cell] + steps[512 + 11 * cell % 512] + steps[1024 + 41 * cell % 512]
    (found,) = ripples(np.frombuffer(signature(samples.astype("f4"), rate), LAYOUT))
    share_of_largest = np.abs(expected) / np.abs(expected).max()
    clear = share_of_largest > 0.001
    assert np.array_equal(np.sign(found[clear]), np.sign(expected[clear]))
    assert found @ expected / np.linalg.norm(expected) > 0.93


def test_the_signature_of_a_long_clip_needs_no_copy_of_it():
    samples = np.random.default_rng(0).random(300 * RATE, "f4") - 0.5
    signature(samples[:RATE], RATE)
    tracemalloc.start()
    found = signature(samples, RATE)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(found) == 224 and peak < samples.nbytes / 20


def test_thousands_of_alike_clips_are_grouped_with_few_comparisons(monkeypatch):
    random = np.random.default_rng(0)
    sources = np.concatenate([np.arange(3000), np.zeros(3000, int), np.arange(1000)])
    cells = random.normal(size=(3000, CELLS))[sources] + random.normal(0, 0.15, (len(sources), CELLS))
    records = packed(cells)
    sounds = [Sound(str(number), unpadded_seconds=2, signature=row.tobytes()) for number, row in enumerate(records)]
    compared = []
    monkeypatch.setattr(twins, "ripples", lambda rows: compared.append(len(rows)) or ripples(rows))
    assert find_twins(sounds).tolist() == sources.tolist()
    assert sum(compared) < 4 * len(sounds)
