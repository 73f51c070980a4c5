import json
from pathlib import Path

import numpy as np

params = json.loads(Path("params.json").read_text())
x = np.load("x.npy").astype(np.float64).reshape(params["rows"], params["columns"])
scale = 1 / np.sqrt((x * x).mean(axis=1, keepdims=True) + params["epsilon"])
np.save("y.npy", (x * scale * np.load("weight.npy")).astype(np.float16))
