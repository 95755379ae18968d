"""Time Headturn beside its peer, for docs/speed.md, and on large inputs. Run it on an idle Linux machine.

Usage: [ROUNDS=3] python -m scripts.speed DATA [peer|live|idle|scale|large ...]

ONEDNN_MAX_CPU_ISA=AVX2 and OPENCV_CPU_DISABLE=AVX512-SKX stand in for a processor without VNNI.
"""

import json
import os
import subprocess
import sys
import time
import timeit
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

import cv2
import numpy as np
import PIL.Image

from headturn import Recogniser, Settings
from headturn.evaluation.bench import hardware
from headturn.models.store import YUNET, model_path
from headturn.parallel import core_count
from headturn.pipeline.enrolment.folders import named_photos
from headturn.pipeline.loading import load_descriptor, load_finder
from headturn.sources.photo import load_photo
from scripts import speed_inputs as inputs
from scripts.doc_tables import DOCS, markdown_table, rewrite_table
from scripts.peer import Peer, write_sface

REPEATS = int(os.environ.get("ROUNDS", 1))
EMPTY_S = 20
# A child's ru_maxrss starts from its parent's, so each command reports its own peak as it ends.
REPORTING_PEAK = (
    "import atexit, re, sys; from headturn.app.cli import main;"
    "peak = lambda: re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1];"
    "atexit.register(lambda: print(peak(), file=sys.stderr));"
    "main()"
)


class Run(NamedTuple):
    lines: list[str]
    seconds: float
    peak_mb: float

    @property
    def summary(self):
        return json.loads(self.lines[-1])["summary"]


def headturn(*arguments):
    started_s = time.perf_counter()
    command = [sys.executable, "-c", REPORTING_PEAK, *map(str, arguments)]
    with TemporaryFile("w+") as output:
        finished = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, text=True, check=True)
        seconds = time.perf_counter() - started_s
        output.seek(0)
        return Run(output.readlines(), seconds, int(finished.stderr.split()[-1]) / 1024)


class Bench:
    def __init__(self, data, work):
        self.data, self.work = data, work
        self.people = inputs.people_folder(data, work / "people", 30)
        self.gallery = work / "30"
        headturn("enrol", "--folder", self.people, "--pick", "centre", "--gallery", self.gallery)
        self.video = inputs.write_h264(work / "biwi.mp4", inputs.biwi_images(data))

    def replay(self, source, *options, gallery=None):
        return headturn("replay", source, "--json", "--gallery", gallery or self.gallery, *options)

    def peer(self):
        peer = Peer()
        for name, photo in named_photos(self.people):
            peer.enrol(name, load_photo(photo))
        png = inputs.biwi_as_png(self.data, self.work / "png")

        def peer_fps(source):
            started_s = time.perf_counter()
            frames = sum(
                1
                for bgr in _read_with_opencv(source)
                if peer.identify(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)) is not None
            )
            return frames / (time.perf_counter() - started_s)

        def row(label, theirs, ours, unit):
            times = ours / theirs if unit == "FPS" else theirs / ours
            return (
                label,
                *(f"{n:.{0 if unit == 'FPS' else 2}f} {unit}" for n in (theirs, ours)),
                f"{times:.1f}",
            )

        yield "", "Peer", "Headturn", "Times the peer"
        both = {"every frame": (), "`--fast`": ("--fast",)}
        for kind, source, variants in (
            ("Biwi 19 as PNG", png, {"every frame": ()}),
            ("Biwi 19 as H.264", self.video, both),
            ("The doorway, 4 faces", self.data / "doorway/doorway.mp4", both),
            ("Television, 720p, 2 faces", inputs.television(self.data, self.work / "tv.mp4"), both),
        ):
            # Taking turns spreads the machine's drift over all of them.
            rounds = [
                [
                    peer_fps(source),
                    *(self.replay(source, *flags).summary["fps"] for flags in variants.values()),
                ]
                for _ in range(REPEATS)
            ]
            theirs, *ours = np.median(rounds, axis=0)
            yield from (
                row(f"{kind}, {label}", theirs, fps, "FPS") for label, fps in zip(variants, ours, strict=True)
            )

        np.save(self.work / "peer.npy", peer.embeddings)
        script = Path(__file__).with_name("peer_identify.py")
        command = sys.executable, script, model_path(YUNET), write_sface(self.work), self.work / "peer.npy"
        photos = [paths[-1] for paths in inputs.lfw_people(self.data).values()]
        for label, some in ("300 photos", photos[:300]), ("one photo", photos[:1]):
            rounds = [
                (_seconds_of(*command, *some), headturn("identify", *some, "--gallery", self.gallery).seconds)
                for _ in range(REPEATS)
            ]
            yield row(f"`identify`, {label} of LFW, with start-up", *np.median(rounds, axis=0), "s")
        passes = ", ".join(f"{_pass_ms(network):.1f}" for network in load_descriptor("learned").networks)
        yield "One pass of MBF, SFace and MFN, on one core", "", f"{passes} ms", ""

    def live(self):
        portraits = inputs.clear_portraits(self.data, load_finder(descriptor=load_descriptor("learned")), 8)
        crowd = inputs.write_h264(
            self.work / "crowd.mp4", inputs.crowd([*portraits.values()], (1920, 1080), 300, 151)
        )
        hundred = self.work / "100 by texture"
        folder = inputs.people_folder(self.data, self.work / "100 people", 100)
        headturn(
            "enrol", "--folder", folder, "--pick", "centre", "--gallery", hundred, "--descriptor", "texture"
        )
        yield "Played at 30 FPS", "FPS", "Latency p50, ms", "p99", "Worst", "Note"
        for label, source, gallery, descriptor in (
            ("Biwi 19, 30 people", self.video, self.gallery, "learned"),
            ("The doorway, 4 faces", self.data / "doorway/doorway.mp4", self.gallery, "learned"),
            ("1080p, 8 faces", crowd, self.gallery, "learned"),
            ("Biwi 19, `texture`, 100 people", self.video, hundred, "texture"),
        ):
            with Recogniser(gallery, Settings(descriptor)) as recogniser:
                recogniser.warm_up()
                seen = [
                    (time.perf_counter(), 1000 * result.latency_s, {face.name for face in result.faces})
                    for result in recogniser.replay(source, realtime=True)
                ]
            times_s, latencies_ms, names = zip(*seen, strict=True)
            if source == crowd:
                named_at = next(n for n, given in enumerate(names) if [*portraits][-1] in given)
                note = f"a newcomer is named after {times_s[named_at] - times_s[150]:.2f} s"
            else:
                flat_out = self.replay(source, "--descriptor", descriptor, gallery=gallery).summary["fps"]
                note = f"{flat_out:.0f} FPS flat out"
            fps = (len(seen) - 1) / (times_s[-1] - times_s[0])
            yield (
                label,
                f"{fps:.1f}",
                *(f"{ms:.0f}" for ms in np.percentile(latencies_ms, (50, 99, 100))),
                note,
            )

    def idle(self):
        video = inputs.write_h264(self.work / "room.mp4", inputs.empty_room(self.data, EMPTY_S), fps=15)
        with Recogniser(self.work / "door") as recogniser:
            recogniser.enrol("First", self.data / "doorway/people/p1.png", "centre")
            recogniser.warm_up()
            seen = [
                (result.frame.time_s, time.process_time(), [face.name for face in result.faces])
                for result in recogniser.replay(video, realtime=True)
            ]
        (start_s, start_cpu_s, _), (end_s, end_cpu_s, _) = seen[15], seen[15 * EMPTY_S - 1]
        named_s = next(time_s for time_s, _, names in seen if "First" in names)
        yield "An empty room: share of one core", "The first face is named after its first label, s"
        yield f"{(end_cpu_s - start_cpu_s) / (end_s - start_s):.1%}", f"{named_s - EMPTY_S - 21 / 30:.2f}"

    def scale(self):
        galleries = {30: self.gallery}
        galleries |= {n: inputs.padded_gallery(self.gallery, self.work / str(n), n) for n in (1000, 10_000)}
        rounds = [
            {n: self.replay(self.video, gallery=g) for n, g in galleries.items()} for _ in range(REPEATS)
        ]
        fps = {count: median(runs[count].summary["fps"] for runs in rounds) for count in galleries}
        photo = self.people / f"{inputs.BIWI_NAME}.jpg"
        yield "People", "FPS", "Share of the FPS with 30", "Peak memory, MB", "`identify`, one photo, s"
        for count, gallery in galleries.items():
            first_s = median(headturn("identify", photo, "--gallery", gallery).seconds for _ in range(3))
            peak_mb = max(runs[count].peak_mb for runs in rounds)
            yield (
                f"{count:,}",
                f"{fps[count]:.0f}",
                f"{fps[count] / fps[30]:.0%}",
                f"{peak_mb:.0f}",
                f"{first_s:.1f}",
            )

    def large(self):
        work, gallery = self.work, self.work / "300"
        folder = inputs.people_folder(self.data, work / "300 people", 300)
        yield "Command", "Result", "Peak memory, MB"

        def row(label, run, words):
            return label, words.format(s=run.seconds, each=run.seconds / 300), f"{run.peak_mb:.0f}"

        yield row(
            "`--help`", min((headturn("--help") for _ in range(3)), key=lambda run: run.seconds), "{s:.2f} s"
        )
        run = headturn("enrol", "--folder", folder, "--pick", "centre", "--gallery", gallery)
        kib = sum(path.stat().st_size for path in gallery.iterdir()) / 300 / 1024
        yield row("`enrol --folder`, 300 people", run, f"{{each:.3f}} s and {kib:.0f} KiB a person")
        yield row(
            "`identify`, 300 photos",
            headturn("identify", folder, "--gallery", gallery),
            "{each:.3f} s a photo",
        )
        yield row("`export`, 300 people", headturn("export", work / "all", "--gallery", gallery), "{s:.1f} s")
        yield row(
            "`import`, 300 people", headturn("import", work / "all", "--gallery", work / "copy"), "{s:.1f} s"
        )
        photos = [
            *inputs.clear_portraits(
                self.data, load_finder(descriptor=load_descriptor("learned")), 10
            ).values()
        ]
        PIL.Image.fromarray(next(inputs.crowd(photos, (6000, 4000), 1))).save(work / "24.jpg", quality=92)
        run = headturn("identify", work / "24.jpg", "--gallery", gallery)
        yield row("`identify`, 24 megapixels, 10 faces", run, "{s:.1f} s")
        for label, size_wh, count in (
            ("1080p", (1920, 1080), 1),
            ("4K", (3840, 2160), 1),
            ("4K", (3840, 2160), 10),
        ):
            video = inputs.write_h264(work / "large.mp4", inputs.crowd(photos[:count], size_wh, 120))
            run, fast = self.replay(video), self.replay(video, "--fast")
            words = f"{run.summary['fps']:.0f} FPS; {fast.summary['fps']:.0f} with `--fast`"
            yield row(f"`replay`, {label}, {count} in view", run, words)
        run = self.replay(self.video, "--csv", work / "out.csv", "--video", work / "out.mp4")
        yield row("`replay --csv --video`, Biwi 19", run, f"{run.summary['fps']:.0f} FPS")


def _seconds_of(*command):
    started_s = time.perf_counter()
    subprocess.run(command, capture_output=True, check=True)
    return time.perf_counter() - started_s


def _pass_ms(network):
    embed = partial(network.embed, np.zeros((112, 112, 3), np.uint8))
    return 1000 * median(timeit.repeat(embed, number=1, repeat=50))


def _read_with_opencv(source):
    if source.is_dir():
        yield from (cv2.imread(str(path)) for path in sorted(source.glob("*.png")))
        return
    capture = cv2.VideoCapture(str(source))
    while (read := capture.read())[0]:
        yield read[1]


def main(data, sections):
    page = DOCS / "speed.md"
    with TemporaryDirectory() as work:
        bench = Bench(data, Path(work))
        for section in sections or ("peer", "live", "idle", "scale", "large"):
            header, *rows = getattr(bench, section)()
            if section == "peer":
                rewrite_table(page, section, markdown_table(header, rows))
            else:
                print(markdown_table(header, rows), end="\n\n")
    rewrite_table(page, "hardware", f"Hardware: {hardware()}, {core_count()} cores.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
