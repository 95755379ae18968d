"""Which model files Headturn uses, and where their publishers keep them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Wheel:
    """A Python package that is used as an archive: never installed, never run."""

    requirement: str
    sha256: str


@dataclass(frozen=True)
class InWheel:
    wheel: Wheel
    folder: str

    def __str__(self) -> str:
        return f"{self.folder} in the wheel {self.wheel.requirement}"


@dataclass(frozen=True)
class FromOpenCV:
    folder: str  # its name in OpenCV Zoo, and on the Hugging Face hub

    def __str__(self) -> str:
        return f"https://github.com/opencv/opencv_zoo/tree/main/models/{self.folder}"


@dataclass(frozen=True)
class FromEspressif:
    path: str = "12c0616de145b704e1149c474b9a1e852e631d67/models/human_face_recognition/models/p4"

    def __str__(self) -> str:
        return f"https://github.com/espressif/esp-dl/tree/{self.path}"


@dataclass(frozen=True)
class Model:
    file_name: str
    sha256: str
    licence: str
    origin: InWheel | FromOpenCV | FromEspressif
    f32_sha256: str | None = None  # of the file that ours was compressed from, which many users already have

    @property
    def builds(self) -> dict[str, str]:
        """The checksum of each file that will do, by its published name."""
        f32 = {self.file_name.replace("_int8bq", ""): self.f32_sha256} if self.f32_sha256 else {}
        return {self.file_name: self.sha256} | f32


# Releases from 0.10.30 on hold no weights.
_MEDIAPIPE = Wheel("mediapipe==0.10.21", "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3")

LANDMARKS = Model(
    "face_landmark.tflite",
    "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814",
    "Apache-2.0",
    InWheel(_MEDIAPIPE, "mediapipe/modules/face_landmark"),
)
BLAZEFACE = Model(
    "face_detection_full_range_sparse.tflite",
    "2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1",
    "Apache-2.0",
    InWheel(_MEDIAPIPE, "mediapipe/modules/face_detection"),
)
YUNET = Model(
    "face_detection_yunet_2023mar_int8bq.onnx",
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
    "MIT",
    FromOpenCV("face_detection_yunet"),
    "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
)
SFACE = Model(
    "face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
    "Apache-2.0",
    FromOpenCV("face_recognition_sface"),
    "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79",
)
MBF = Model(
    "human_face_feat_mbf_s8_v1.espdl",
    "0cd2629f7111b821f419531d0d3ff33d81018391fa57039acd1022a4531cfd48",
    "MIT",
    FromEspressif(),
)
MFN = Model(
    "human_face_feat_mfn_s8_v1.espdl",
    "a90cbb14ddc731921931751581df9e5dfa32354435e5daf7cfb4a5dd47058945",
    "MIT",
    FromEspressif(),
)
MODELS = (LANDMARKS, BLAZEFACE, YUNET, SFACE, MBF, MFN)
