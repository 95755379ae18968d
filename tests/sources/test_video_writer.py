import av
import numpy as np
import pytest

from headturn.errors import HeadturnError
from headturn.sources.opening import open_source
from headturn.sources.video_writer import VideoWriter

NOISE = np.random.default_rng(0).integers(0, 256, (30, 96, 128, 3), np.uint8)
EVERY_FORMAT = pytest.mark.parametrize("name", ["a.mp4", "a.mov", "a.mkv"])


def write_with_beep(path, beep_s, codec, rate):
    """A second of video, with a beep of 0.1 s if `beep_s` says when."""
    with av.open(str(path), "w") as container:
        video = container.add_stream("libx264", 30, width=128, height=96)
        audio = container.add_stream(codec, rate, layout="mono") if beep_s else None
        for rgb in NOISE:
            container.mux(video.encode(av.VideoFrame.from_ndarray(rgb, format="rgb24")))
        container.mux(video.encode(None))
        if audio:
            times_s = np.arange(rate) / rate
            samples = np.sin(3000 * times_s) * (abs(times_s - beep_s - 0.05) < 0.05)
            sound = av.AudioFrame.from_ndarray(np.float32(samples[None]), "fltp", "mono")
            sound.sample_rate, sound.pts = rate, 0
            container.mux(audio.encode(sound) + audio.encode(None))
    return path


@EVERY_FORMAT
def test_the_sound_of_each_source_stays_with_its_pictures(tmp_path, name):
    sources = [
        write_with_beep(tmp_path / "silent.mp4", None, None, None),
        write_with_beep(tmp_path / "first.mp4", 0.5, "aac", 44100),
        write_with_beep(tmp_path / "second.mkv", 0.2, "pcm_s16le", 8000),
    ]
    with VideoWriter(tmp_path / name, sources=sources) as writer:
        for file in sources:
            with open_source(str(file)) as source:
                for frame in source.frames():
                    writer.write(frame.rgb, frame.time_s, file)
    with av.open(str(tmp_path / name)) as video:
        zero_s = next(video.decode(video=0)).time
    with av.open(str(tmp_path / name)) as video:
        loud_s = np.concatenate(
            [
                frame.time - zero_s + np.flatnonzero(frame.to_ndarray()[0] > 0.3) / frame.sample_rate
                for frame in video.decode(audio=0)
            ]
        )
    assert loud_s[np.diff(loud_s, prepend=-1) > 0.2] == pytest.approx([1.5, 2.2], abs=0.05)


@EVERY_FORMAT
def test_a_full_disk_leaves_the_frames_so_far(tmp_path, name):
    resource = pytest.importorskip("resource")

    def write_a_long_video():
        with VideoWriter(tmp_path / name) as writer:
            for number in range(3000):
                writer.write(NOISE[number % 30], number / 30)

    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, usual[1]))
    try:
        with pytest.raises(HeadturnError, match="cannot be written"):
            write_a_long_video()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    with open_source(str(tmp_path / name)) as source:
        assert len(list(source.frames())) > 45


@EVERY_FORMAT
def test_only_its_own_videos_are_replaced(tmp_path, name):
    for _ in range(2):
        with VideoWriter(tmp_path / name) as writer:
            writer.write(NOISE[0], 0)
    with pytest.raises(HeadturnError, match="--force"):
        VideoWriter(write_with_beep(tmp_path / name, None, None, None))
