import json
from pathlib import Path

import numpy as np

params = json.loads(Path("params.json").read_text())
x = np.load("x.npy").astype(np.float64).reshape(params["rows"], params["columns"])
e = np.exp(x - x.max(axis=1, keepdims=True))
np.save("y.npy", (e / e.sum(axis=1, keepdims=True)).astype(np.float32))
