"""How late a 4K H.265 camera is recognised while every core is kept busy. Needs mediamtx on PATH.

python -m scripts.stream_lag VIDEO [SECONDS]

VIDEO is scaled up, and each frame carries its number as a row of blocks. Lag runs from the moment at which
the camera sends a frame to that frame's result.
"""

import multiprocessing
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from itertools import count, cycle, islice
from pathlib import Path

import av
import cv2
import numpy as np

from headturn import Recogniser
from headturn.sources.opening import open_source

FPS, KEY_EVERY, LOOP_FRAMES = 25, 50, 100  # a lag that grew would show as one of up to 4 s
SIZE_WH, BITS, BLOCK_PX = (3840, 2160), 7, 64


def encode(video: str, file: Path) -> None:
    options = {
        "preset": "ultrafast",
        "x265-params": f"keyint={KEY_EVERY}:bframes=0:bitrate=12000:log-level=0",
    }
    with open_source(video) as source, av.open(str(file), "w") as container:
        stream = container.add_stream("libx265", FPS, options, width=SIZE_WH[0], height=SIZE_WH[1])
        for number, frame in enumerate(islice(cycle(source.frames()), LOOP_FRAMES)):
            rgb = cv2.resize(frame.rgb, SIZE_WH)
            for bit in range(BITS):
                rgb[:BLOCK_PX, bit * BLOCK_PX :][:, :BLOCK_PX] = 255 * (number >> bit & 1)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, format="rgb24")))
        container.mux(stream.encode(None))


def publish(file: Path, url: str, start_s: float) -> None:
    with av.open(str(file)) as recorded, av.open(url, "w", "rtsp", {"rtsp_transport": "tcp"}) as camera:
        stream = camera.add_stream_from_template(recorded.streams.video[0])
        packets = [packet for packet in recorded.demux() if packet.size]
        for number, recorded_packet in zip(count(), cycle(packets)):
            packet = av.Packet(bytes(recorded_packet))
            packet.stream, packet.is_keyframe = stream, recorded_packet.is_keyframe
            packet.time_base = recorded_packet.time_base
            packet.pts = packet.dts = round(number / FPS / packet.time_base)
            time.sleep(max(start_s + number / FPS - time.time(), 0))
            camera.mux(packet)


def spin() -> None:
    while True:
        pass


def main(video: str, seconds: str = "60") -> None:
    with ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
        encode(video, folder / "4k.mp4")
        recogniser = running.enter_context(Recogniser(folder / "gallery"))
        recogniser.warm_up()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            address = f"127.0.0.1:{probe.getsockname()[1]}"
        others = "".join(f"{protocol}: no\n" for protocol in ("rtmp", "hls", "webrtc", "srt"))
        settings = f"rtspAddress: {address}\nrtspTransports: [tcp]\nwriteQueueSize: 8192\n{others}"
        (folder / "mediamtx.yml").write_text(f"{settings}logLevel: error\npaths:\n  all_others:\n")
        running.callback(running.enter_context(subprocess.Popen(["mediamtx"], cwd=folder)).kill)
        time.sleep(1)
        url, start_s = f"rtsp://{address}/door", time.time() + 3
        for work in [(publish, folder / "4k.mp4", url, start_s), *[(spin,)] * os.process_cpu_count()]:
            process = multiprocessing.Process(target=work[0], args=work[1:], daemon=True)
            process.start()
            running.callback(process.kill)
        source = running.enter_context(open_source(url, keep_trying=True))
        lags_s, times_s = [], []
        for result in running.enter_context(closing(recogniser.replay(source))):
            times_s.append(time.time() - start_s)
            blocks = result.frame.rgb[BLOCK_PX // 2, BLOCK_PX // 2 :: BLOCK_PX, 0][:BITS] > 127
            lags_s.append((times_s[-1] - blocks @ 2 ** np.arange(BITS) / FPS) % (LOOP_FRAMES / FPS))
            if times_s[-1] > float(seconds):
                break
        print(
            f"{len(lags_s)} frames, at most {np.diff(times_s).max():.1f} s apart. Lag: median "
            f"{np.median(lags_s):.2f} s, 95% under {np.quantile(lags_s, 0.95):.2f} s, "
            f"worst {max(lags_s):.2f} s, last {lags_s[-1]:.2f} s.\n{source.warning}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
