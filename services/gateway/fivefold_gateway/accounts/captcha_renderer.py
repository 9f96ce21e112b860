"""The process that draws or speaks captchas: `python -m ... image|audio`.

It reads digits a line at a time, and answers each with a line of base64. It ends with its input.
"""

import base64
import signal
import sys
from collections.abc import Callable

from fivefold.runtime import priority


def main(medium: str) -> None:
    priority.lower()
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    render = _image() if medium == "image" else _audio()
    for digits in sys.stdin:
        print(base64.b64encode(render(digits.strip())).decode(), flush=True)


def _image() -> Callable[[str], bytes]:
    from captcha.image import ImageCaptcha

    artist = ImageCaptcha(width=240, height=80)
    return lambda digits: artist.generate(digits).getvalue()


def _audio() -> Callable[[str], bytes]:
    from captcha.audio import AudioCaptcha

    speaker = AudioCaptcha()
    return lambda digits: bytes(speaker.generate(digits))


if __name__ == "__main__":
    main(*sys.argv[1:])
