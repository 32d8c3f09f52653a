"""What identifies a clip's sound."""

import hashlib

from ser_bench.core.arrays import Array


def digest_of(samples: Array, rate: int) -> str:
    """Of the decoded samples, so it is the same in any lossless container."""
    digest = hashlib.sha256(samples.data)
    digest.update(str(rate).encode())
    return digest.hexdigest()[:32]
