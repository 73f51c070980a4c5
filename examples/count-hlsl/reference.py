import json
from pathlib import Path

import numpy as np

params = json.loads(Path("params.json").read_text())
above = np.load("x.npy") > np.float32(params["threshold"])
np.save("total.npy", np.array([above.sum()], dtype=np.uint32))
