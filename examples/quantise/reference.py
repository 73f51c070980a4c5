import numpy as np

x = np.load("x.npy").astype(np.float64).reshape(-1, 32)
d = np.abs(x).max(axis=1) / 127
y = np.zeros(len(x), dtype=[("d", "f2"), ("qs", "i1", 32)])
y["d"] = d
y["qs"] = np.floor(x / np.where(d == 0, 1, d)[:, None] + 0.5)
np.save("y.npy", y)
