"""macOS's leave to use the camera. OpenCV asks for it, but fails without waiting for the answer."""

import threading

_NOT_ASKED, _GRANTED = 0, 3  # AVAuthorizationStatus
_LOOK_EVERY_S = 0.1


def camera_is_allowed(given_up: threading.Event) -> bool:
    """At the first use, this waits for the user's answer. Any thread may call it."""
    from AVFoundation import AVCaptureDevice, AVMediaTypeVideo

    def status() -> int:
        return int(AVCaptureDevice.authorizationStatusForMediaType_(AVMediaTypeVideo))

    if status() == _NOT_ASKED:
        AVCaptureDevice.requestAccessForMediaType_completionHandler_(AVMediaTypeVideo, lambda _: None)
    while status() == _NOT_ASKED and not given_up.wait(_LOOK_EVERY_S):
        pass
    return status() == _GRANTED
