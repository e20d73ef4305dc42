"""What one measurement gives, and the figures that are read from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Sample:
    """So many requests or commands, and what they cost in all. What was not measured is 0."""

    requests: int
    seconds: float
    cpu_seconds: float = 0
    p99_seconds: float = 0
    memory_mib: float = 0
    quality: float = 0


def summary(latencies: Sequence[float], cpu_seconds: float = 0) -> Sample:
    """Of things that were done one at a time."""
    p99 = sorted(latencies)[len(latencies) * 99 // 100] if len(latencies) > 1 else 0
    return Sample(len(latencies), sum(latencies), cpu_seconds, p99)


@dataclass(frozen=True)
class Metric:
    unit: str
    read: Callable[[Sample], float]
    more_is_better: bool = False

    def of(self, samples: Sequence[Sample]) -> float:
        return median(map(self.read, samples))


RATE = Metric("req/s", lambda sample: sample.requests / sample.seconds, more_is_better=True)
TIME = Metric("ms", lambda sample: sample.seconds / sample.requests * 1e3)
CPU = Metric("µs CPU", lambda sample: sample.cpu_seconds / sample.requests * 1e6)
P99 = Metric("ms", lambda sample: sample.p99_seconds * 1e3)
QUALITY = Metric("% found", lambda sample: sample.quality * 100, more_is_better=True)
MEMORY = Metric("MiB", lambda sample: sample.memory_mib)
