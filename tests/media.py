"""Recordings in every format, written by libsndfile and FFmpeg."""

import io
from pathlib import Path

import av
import numpy as np
import soundfile
from scipy.signal import correlate, resample_poly


def voice(seconds=3.0, rate=16000, seed=0):
    """A gliding, pulsing vowel over a little noise: no two stretches are alike."""
    random = np.random.default_rng(seed)
    time = np.arange(round(seconds * rate)) / rate
    pitch = 170 + 50 * np.sin(2.1 * time + seed) + 15 * np.sin(7.7 * time)
    phase = 2 * np.pi * np.cumsum(pitch) / rate
    vowel = sum(np.sin(k * phase) / k for k in range(1, 8)) * (0.6 + 0.4 * np.sin(9 * time))
    return (0.2 * vowel + 0.004 * random.normal(size=len(time))).astype(np.float32)


class Pipe:
    """An output that cannot go back to finish its header."""

    def __init__(self):
        self.data = bytearray()

    def write(self, data):
        self.data += data
        return len(data)


def by_sndfile(samples, rate, format, subtype=None, **settings):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, subtype, format=format, **settings)
    return file.getvalue()


def by_ffmpeg(
    samples, rate, format, codec, piped=False, video=False, options=None, bit_rate=None, pause_at=None, late=0
):
    file = Pipe() if piped else io.BytesIO()
    with av.open(file, "w", format=format, container_options=options or {}) as container:
        if video:
            pictures = container.add_stream("mpeg4", rate=5, width=32, height=32)
        if codec:
            channels = np.atleast_2d(samples.T).astype(np.float32, order="C")
            layout = {1: "mono", 2: "stereo", 6: "5.1"}[len(channels)]
            track = container.add_stream(codec, rate=rate, layout=layout)
            if bit_rate:
                track.codec_context.bit_rate = bit_rate
            packets = []
            for first in range(0, len(samples), rate):
                frame = av.AudioFrame.from_ndarray(channels[:, first : first + rate].copy(), "fltp", layout)
                frame.sample_rate, frame.pts = rate, first + round(late * rate)
                packets += track.encode(frame)
            for packet in packets + track.encode(None):
                if pause_at and packet.pts * packet.time_base >= pause_at:  # for one second
                    packet.pts = packet.dts = packet.pts + round(1 / packet.time_base)
                container.mux(packet)
        if video:
            for _ in range(round(5 * len(samples) / rate)):
                picture = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8), format="rgb24")
                container.mux(pictures.encode(picture))
            container.mux(pictures.encode(None))
    return bytes(file.data) if piped else file.getvalue()


def saved(data, name="clip.wav"):
    """Most tests leave the name as it is, since a name need not tell the format."""
    Path(name).write_bytes(data)
    return Path(name)


def likeness(samples, rate, source, source_rate):
    """The gain of `source` within `samples`, at the best lag: 1 if all of it is there."""
    samples = resample_poly(samples, source_rate, rate)
    return correlate(samples, source).max() / (source @ source)


def id3(text=b"", size=300):
    body = (b"TIT2" + (len(text) + 1).to_bytes(4) + bytes(3) + text).ljust(size, b"\0")
    return b"ID3\x03\0\0" + bytes(len(body) >> shift & 127 for shift in (21, 14, 7, 0)) + body


ID3V1 = b"TAG" + b"A title".ljust(125, b"\0")
_APE_ITEM = (5).to_bytes(4, "little") + bytes(4) + b"Title\0Anger"
_APE_FIELDS = b"APETAGEX" + b"".join(number.to_bytes(4, "little") for number in (2000, len(_APE_ITEM) + 32, 1))
APE = _APE_FIELDS + b"\0\0\0\xa0" + bytes(8) + _APE_ITEM + _APE_FIELDS + b"\0\0\0\x80" + bytes(8)
