"""Times a loop's lines with the CPU's clock and with CUDA events, and prints the means as JSON."""

import collections
import json
import sys
import time

WARM_UP = 3


class Stopwatch:
    def __init__(self, record, elapsed_ms, occupy):
        """`record` gives a new event in the current stream, and `occupy` keeps that busy."""
        self.record, self.elapsed_ms, self.occupy = record, elapsed_ms, occupy
        self.lines = collections.defaultdict(lambda: [0, 0])
        self.events, self.start, self.last = [], None, 0

    def frames(self, count):
        """A frame's work must have ended before the next frame begins."""
        for frame in range(-WARM_UP, count):
            if frame == 0:
                self.lines.clear()
                began = time.perf_counter()
            self.last = time.perf_counter()
            yield frame
            for line, start, end in self.events:
                self.lines[line][1] += 1e3 * self.elapsed_ms(start, end) / count
            self.events = []
        fps = count / (time.perf_counter() - began)
        lines = {line: [1e6 * cpu / count, gpu] for line, (cpu, gpu) in self.lines.items()}
        sys.stdout.write(json.dumps({"fps": fps, "lines": lines}) + "\n")

    def launching(self):
        """This goes before a line that starts GPU work.

        Events round an idle stream would also time how long the CPU takes to make the launches.
        """
        self.occupy()
        self.start = self.record()
        self.last = time.perf_counter()

    def lap(self):
        """This goes after each line."""
        line = sys._getframe(1).f_lineno - 1
        self.lines[line][0] += time.perf_counter() - self.last
        if self.start is not None:
            self.events.append((line, self.start, self.record()))
        self.start, self.last = None, time.perf_counter()
