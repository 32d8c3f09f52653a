"""Reading with FFmpeg, through PyAV."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from ser_bench import limits
from ser_bench.audio.bad_clip import DAMAGED, UNREADABLE, BadClipError
from ser_bench.audio.formats.region import Region
from ser_bench.core.arrays import Array

# The demuxer is named and the file is already open, so FFmpeg needs no protocol. Without any, it cannot follow
# a reference in the file to another file or to a URL.
_NOTHING_ELSE = {"protocol_whitelist": "none"}
_TIMED_DEMUXERS = ("mov", "matroska")  # whose recorders leave out the packets of a pause
_LONGEST_JITTER = 0.25  # seconds


@dataclass
class FFmpegStream:
    region: Region
    demuxer: str

    def pieces(self) -> Iterator[tuple[Array, int]]:
        with self._open() as (container, track):
            options = {"err_detect": "crccheck+explode"}
            if self.demuxer == "caf" and track.codec_context.name == "alac":
                # Its last packet has its true length, from which FFmpeg would still take the stated padding.
                options["flags2"] = "+skip_manual"
            track.codec_context.options = options
            expected = None
            for frame in container.decode(track):
                piece, rate = _samples(frame), frame.sample_rate
                if frame.time is not None:
                    if expected is not None and frame.time > expected + _LONGEST_JITTER:
                        yield from self._pause(frame.time - expected, piece.shape[1], rate)
                    expected = frame.time + len(piece) / rate
                yield piece, rate

    def seconds(self) -> float:
        """From the packets, as a stated duration can be a guess from the bitrate. Counting stops past the limit."""
        seconds = 0.0
        with self._open() as (container, track):
            for packet in container.demux(track):
                seconds += (packet.duration or 0) * float(track.time_base)
                if seconds > limits.CLIP_SECONDS + 1:
                    break
        return seconds - 0.5  # more than any codec's delay and padding

    def delay(self) -> float:
        """The seconds by which a video's sound starts after its pictures."""
        import av

        with self._open() as (container, track):
            cover = av.stream.Disposition.attached_pic
            videos = [video for video in container.streams.video if not video.disposition & cover]
            starts = [float(video.start_time * video.time_base) for video in videos if video.start_time is not None]
            first = next(container.decode(track), None) if starts else None
            delay = 0.0 if first is None or first.time is None else first.time - min(starts)
        if delay > limits.CLIP_SECONDS:
            raise BadClipError(DAMAGED)
        return max(delay, 0.0)

    def _pause(self, seconds: float, channels: int, rate: int) -> Iterator[tuple[Array, int]]:
        """Silence, so that times in the file are those that a player shows."""
        if self.demuxer not in _TIMED_DEMUXERS or seconds > limits.CLIP_SECONDS:
            raise BadClipError(DAMAGED)
        frames = round(seconds * rate)
        for first in range(0, frames, rate):
            yield np.zeros((min(rate, frames - first), channels), np.float32), rate

    @contextmanager
    def _open(self) -> Iterator[tuple[Any, Any]]:
        import av

        problem = UNREADABLE
        try:
            with (
                self.region.open() as file,
                av.open(file, "r", format=self.demuxer, container_options=_NOTHING_ELSE) as container,
            ):
                if not container.streams.audio:
                    raise BadClipError("has no sound")
                # Of several tracks, the one that a player would start with.
                tracks = container.streams.audio
                default = [track for track in tracks if track.disposition & av.stream.Disposition.default]
                track = (default or tracks)[0]
                if track.codec_context is None:
                    raise BadClipError(UNREADABLE)
                track.codec_context.thread_count = 1
                problem = DAMAGED
                yield container, track
        except av.FFmpegError as error:
            raise BadClipError(problem) from error


def _samples(frame: Any) -> Array:
    """Frames by channels, scaled as libsndfile scales them."""
    values = frame.to_ndarray()
    values = values.T if frame.format.is_planar else values.reshape(frame.samples, -1)
    if values.dtype.kind == "f":
        return values.astype(np.float32, copy=False)
    full_scale = 2.0 ** (8 * values.dtype.itemsize - 1)
    centre = full_scale if values.dtype.kind == "u" else 0.0
    return (values.astype(np.float32) - centre) / full_scale
