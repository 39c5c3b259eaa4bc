"""One CausalNex fit, in a process of its own: JSON in on standard input, JSON out on standard output.

Run as ``python -P causalnex_worker.py FOLDER DEADLINE_S``, where FOLDER holds the ``causalnex`` package.
"""

import faulthandler
import json
import sys
import time
import warnings
from types import SimpleNamespace


def main() -> None:
    # The parent enforces the deadline. This ends the fit soon after it even if the parent has gone.
    faulthandler.dump_traceback_later(float(sys.argv[2]) + 5, exit=True)
    sys.path.insert(0, sys.argv[1])
    # CausalNex imports these two names on start-up, and nothing else that it imports needs torch.
    stand_in = SimpleNamespace(DAGClassifier=None, DAGRegressor=None)
    sys.modules["causalnex.structure.pytorch.sklearn"] = stand_in  # type: ignore[assignment]
    import numpy as np
    import pandas as pd
    from causalnex.structure.notears import from_pandas
    from threadpoolctl import threadpool_limits

    request = json.load(sys.stdin)
    # float64, because CausalNex overflows in silence on small integer types.
    frame = pd.DataFrame(np.repeat(np.array(request["rows"], dtype=np.float64), request["counts"], axis=0))
    # Its matrices are so narrow that BLAS threads only wait for each other.
    with threadpool_limits(1), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        started = time.perf_counter()
        model = from_pandas(frame, tabu_edges=request["tabu_edges"])
        seconds = time.perf_counter() - started
    reply = {
        "edges": [(int(a), int(b), float(weight)) for a, b, weight in model.edges.data("weight")],
        "converged": not any("Failed to converge" in str(warning.message) for warning in caught),
        "seconds": seconds,
    }
    json.dump(reply, sys.stdout)


if __name__ == "__main__":
    main()
