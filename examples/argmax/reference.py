import numpy as np

x = np.load("x.npy")
np.save("value.npy", [x.max()])
np.save("index.npy", [x.argmax()])
