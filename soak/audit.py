"""What the soak saw go in and come out, set against the store."""

import hashlib
import re
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np

from handlens.store.records import Standing
from handlens.store.summary import stored_minerals

_SHOWN_SCAN = re.compile(r"Scan (\d+), (.*) \[SIMULATED\]")


def _digest(counts):
    return hashlib.sha256(np.round(counts).astype("<u2").tobytes()).digest()


class Audit:
    """`presses` holds the place that the screen offered at each press on a rock."""

    def __init__(self, optics):
        self.presses, self.shown, self.titles = [], [], Counter()
        self.on_rock = False
        self._press_of_reading = {}
        self._awaits_answer = False
        expose = optics.expose

        def expose_and_note(*arguments):
            press = len(self.presses) - 1 if self.on_rock else None
            counts = expose(*arguments)
            self._press_of_reading[_digest(counts)] = press
            return counts

        optics.expose = expose_and_note

    def read_screen(self, line):
        if scan := _SHOWN_SCAN.fullmatch(line):
            self.shown.append([int(scan[1]), scan[2], None])
        elif self._awaits_answer and line.startswith("  "):
            self.shown[-1][2] = line
        elif line.endswith(" [SIMULATED]"):
            self.titles[line.removesuffix(" [SIMULATED]")] += 1
        self._awaits_answer = bool(scan)

    def failures(self, store):
        """The scans' numbers, by what is wrong with them."""
        found, stored, presses_seen = defaultdict(list), {}, set()
        for scan in store.scans():
            stored[scan.sequence] = str(scan.place), stored_minerals(scan).partition(",")[0].removesuffix(" group")
            references = scan.measurement.references
            readings = scan.measurement.sample, references.dark, references.white
            if any(_digest(reading.counts) not in self._press_of_reading for reading in readings):
                found["hold counts that the instrument never sent"].append(scan.sequence)
                continue
            press = self._press_of_reading[_digest(readings[0].counts)]
            if press in presses_seen:
                found["repeat a press"].append(scan.sequence)
            elif press is None or self.presses[press] != str(scan.place):
                found["are not of the place that the screen offered"].append(scan.sequence)
            if not scan.answers:
                found["have no answer"].append(scan.sequence)
            presses_seen.add(press)
        for sequence, place, answer_line in self.shown:
            if sequence not in stored:
                found["were shown and lost"].append(sequence)
            elif stored[sequence][0] != place or (answer_line and stored[sequence][1] not in answer_line):
                found["were shown otherwise than stored"].append(sequence)
        found["were shown twice"] = [n for n, times in Counter(n for n, _, _ in self.shown).items() if times > 1]
        found["leave a gap or an overlap"] = list(_out_of_step(store))
        return {fault: numbers for fault, numbers in found.items() if numbers}


def _out_of_step(store):
    """The soak skips nothing, so the scans that count must follow one another exactly."""
    kept = (entry for entry in store.entries() if entry.standing is Standing.KEPT)
    for before, entry in pairwise(kept):
        if entry.place.hole is None:
            in_step = int(entry.place.sample[1:]) == int(before.place.sample[1:]) + 1
        else:
            in_step = entry.place.from_m == (before.place.to_m if before.place.hole == entry.place.hole else 0)
        if not in_step:
            yield entry.sequence
