"""y = scale * x + 1, with no NumPy. y has x's type and shape, and so its header."""

import array
import json
from pathlib import Path

params = json.loads(Path("params.json").read_text())
header, data = Path("x.npy").read_bytes().split(b"\n", 1)
y = array.array("I", (params["scale"] * x + 1 for x in array.array("I", data)))
Path("y.npy").write_bytes(header + b"\n" + y.tobytes())
