"""Photos for tests, in Pillow's own font, which the model was not trained on."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

SIZE = (640, 480)


def photo_of(rows, *, at=(130, 150), height=36, plate=False, turn=0, size=SIZE):
    """Light paint on a grainy wall, or dark on a plate."""
    image = Image.new("L", size, 70)
    pen, font, text = ImageDraw.Draw(image), ImageFont.load_default(height), "\n".join(rows)
    if plate:
        left, top, right, bottom = pen.multiline_textbbox(at, text, font, spacing=height / 5)
        pen.rectangle((left - 12, top - 7, right + 12, bottom + 7), 225, 10, 2)
    paint = 25 if plate else 215
    pen.multiline_text(at, text, paint, font, spacing=height / 5, stroke_width=height / 60)
    image = image.rotate(turn, Image.Resampling.BICUBIC, fillcolor=70)
    grain = np.random.default_rng(0).normal(0, 3, size[::-1])
    return cv2.GaussianBlur(np.clip(np.asarray(image) + grain, 0, 255).astype(np.uint8), (0, 0), 0.7)


def save(path, grey):
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(grey).save(path)
    return path
