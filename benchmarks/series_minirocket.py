"""Run aeon's MiniRocket for benchmarks/series.py, in an environment that has aeon.

Each line of input is "SEED FILE.npz". Each line of output is the accuracy and the CPU seconds.
"""

import sys
import time

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier

for line in sys.stdin:
    seed, path = line.rstrip("\n").split(" ", 1)
    with np.load(path) as arrays:
        X, y, X_test, y_test = arrays.values()
    start = time.process_time()
    predicted = MiniRocketClassifier(random_state=int(seed), n_jobs=1).fit(X, y).predict(X_test)
    print(np.mean(predicted == y_test), time.process_time() - start, flush=True)
