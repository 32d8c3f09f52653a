import typing

import librosa
import numpy as np
import opensmile
import pytest
import pywt
import scipy.linalg
import scipy.signal
import scipy.stats

from ser_bench.audio.decode import decode
from ser_bench.extractors.dwt_lpc import DwtLpc
from ser_bench.extractors.formants import Formants
from ser_bench.extractors.lpc import Lpc
from ser_bench.extractors.mfcc import Mfcc
from ser_bench.extractors.opensmile import OpenSmile
from ser_bench.extractors.sd_stats import DEGREES, SdStats, spread_statistics
from ser_bench.extractors.spectral import Spectral
from ser_bench.extractors.wavelet_entropy import WaveletEntropy
from ser_bench.settings import settings_of


@pytest.fixture
def speech(small_clips):
    return decode(small_clips[0].path)[0]


@pytest.mark.filterwarnings("ignore:Feature set", "ignore:Segment too short")
@pytest.mark.parametrize("name", typing.get_args(settings_of(OpenSmile)["set"].type))
def test_opensmile_gives_the_librarys_bits(speech, name):
    reference, ours = opensmile.Smile(opensmile.FeatureSet[name]), OpenSmile(set=name)
    assert ours.names() == reference.feature_names
    clips = [(speech, 16000), (speech, 44100), (speech[:100], 16000), (speech[:4000:-1], 16000), (speech, 16000)]
    with ours.started() as extract:  # no clip may leave a trace in the next
        for clip in clips:
            assert np.array_equal(extract(*clip), reference.process_signal(*clip).to_numpy()[0], equal_nan=True)


@pytest.mark.filterwarnings("ignore:Feature set")
@pytest.mark.parametrize("name", typing.get_args(settings_of(OpenSmile)["set"].type))
def test_opensmile_gives_the_librarys_bits_for_a_long_clip(speech, name, monkeypatch):
    rate = 11025
    pause = np.zeros(11 * rate, np.float32)  # longer than the ring buffer
    samples = np.concatenate([speech, pause, speech, speech[:5001]])
    expected = opensmile.Smile(opensmile.FeatureSet[name]).process_signal(samples, rate).to_numpy()[0]
    monkeypatch.setattr("ser_bench.audio.waveform.ONE_BLOCK_SECONDS", 1)
    for seconds_a_pass in (100, 1):
        monkeypatch.setattr("ser_bench.extractors.opensmile._SECONDS_A_PASS", seconds_a_pass)
        assert np.array_equal(OpenSmile(set=name).extract(samples, rate), expected)


@pytest.mark.parametrize("one_block_seconds", [64, 0], ids=["short", "long"])
def test_opensmile_runs_under_a_path_that_is_not_ascii(speech, tmp_path, monkeypatch, one_block_seconds):
    expected = OpenSmile().extract(speech, 16000)
    monkeypatch.setattr("ser_bench.audio.waveform.ONE_BLOCK_SECONDS", one_block_seconds)
    (tmp_path / "józef 山").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "józef 山"))
    assert np.array_equal(OpenSmile().extract(speech, 16000), expected)


def test_opensmile_does_not_wrap_full_scale(speech):
    loud, clipped = speech.copy(), speech.copy()
    loud[4000:4002], clipped[4000:4002] = (1.0, -1.5), (32767 / 32768, -1)
    assert np.array_equal(OpenSmile().extract(loud, 16000), OpenSmile().extract(clipped, 16000))


def test_lpc_recovers_an_autoregressive_process():
    signal = scipy.signal.lfilter([1], [1, -1.2, 0.7, -0.2], np.random.default_rng(0).normal(size=50_000))
    assert np.allclose(Lpc(order=4).extract(signal, 16000), [1.2, -0.7, 0.2, 0], atol=0.02)


@pytest.mark.parametrize("wavelet", ["db1", "db4", "bior1.1"])
@pytest.mark.parametrize("transform", ["dwt", "packets"])
def test_dwt_lpc_matches_pywavelets_and_scipy(speech, wavelet, transform):
    def lpc(frame):
        lags = np.correlate(frame, frame, "full")[len(frame) - 1 :][:13]
        return scipy.linalg.solve_toeplitz(lags[:-1], lags[1:])

    signal = speech[:12345].astype(float)
    bands = pywt.wavedec(signal, wavelet, level=3)
    if transform == "packets":
        bands = [node.data for node in pywt.WaveletPacket(signal, wavelet).get_level(3)]
    expected = np.hstack([np.mean([lpc(frame) for frame in np.array_split(band, 5)], axis=0) for band in bands])
    assert np.allclose(DwtLpc(wavelet=wavelet, levels=3, transform=transform).extract(signal, 16000), expected)


def test_wavelet_entropy_matches_scipy(speech):
    tree = pywt.WaveletPacket(speech.astype(float), "db1")
    expected = [scipy.stats.entropy(tree[path].data ** 2) for path in ("", "a", "d", "aa", "ad", "da", "dd")]
    assert np.allclose(WaveletEntropy().extract(speech, 16000), expected)


@pytest.mark.parametrize("formants", [(730, 1090, 2440, 3400, 4500), (300, 2290, 3010, 3700, 4600)])
def test_formants_of_synthetic_vowels(formants):
    vowel = scipy.signal.lfilter([1], [1, -0.97], np.arange(11000) % 110 == 0)
    for pole in np.exp((-np.pi * 70 + 2j * np.pi * np.array(formants)) / 11000):
        vowel = scipy.signal.lfilter([1], np.poly([pole, pole.conjugate()]).real, vowel)
    assert np.allclose(Formants().extract((vowel - vowel.mean()).astype(np.float32), 11000), formants, rtol=0.06)


def test_spread_statistics_match_their_definition():
    tracks = np.random.default_rng(0).standard_t(3, (200, 3))
    for track, row in zip(tracks.T, spread_statistics(tracks)):
        z = scipy.stats.zscore(track)
        shares = [np.mean((z < 0) & (z >= -k)) for k in DEGREES] + [np.mean((z >= 0) & (z <= k)) for k in DEGREES]
        assert np.allclose(row, [track.mean(), track.std(), *shares])


def test_sd_stats_tracks_a_tone():
    tone = (0.5 * np.sin(2 * np.pi * 200 * np.arange(32000) / 16000 + 0.1)).astype(np.float32)
    values = dict(zip(SdStats().names(), SdStats().extract(tone, 16000)))
    assert len(values) == 2190
    found = [values[f"{track}_mean"] for track in ("pitch", "zcr", "energy", "harmonic_ratio")]
    assert found == pytest.approx([200, 400 / 16000, 0.125, 1], rel=0.03)


def test_spectral_and_mfcc_match_librosa(small_clips):
    feature = librosa.feature
    for clip in small_clips[::12]:
        y, at = decode(clip.path)[0], {"sr": 16000}
        tracks = [
            feature.zero_crossing_rate(y),
            feature.chroma_stft(y=y, **at),
            feature.mfcc(y=y, **at),
            feature.rms(y=y),
        ]
        tracks += [feature.melspectrogram(y=y, **at), feature.spectral_centroid(y=y, **at), feature.tonnetz(y=y, **at)]
        expected = np.hstack([track.mean(axis=1) for track in tracks])
        assert np.allclose(Spectral().extract(y, 16000), expected, rtol=1e-4, atol=1e-4)
        expected = feature.mfcc(y=y, n_mfcc=13, n_fft=512, hop_length=160, n_mels=40, **at).mean(axis=1)
        assert np.allclose(Mfcc().extract(y, 16000), expected, rtol=1e-4, atol=1e-4)
