"""A long soundness campaign on fresh seeds: python tests/campaign.py [MODELS [FIRST_SEED [PROCESSES]]]."""

import signal
import sys
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from comparisons import against_each_other, against_sequences

SECONDS = 60


def hang(*_):
    raise TimeoutError(f"no answer in {SECONDS} s")


def trial(seed):
    comparison = against_each_other if seed % 3 == 0 else against_sequences
    signal.signal(signal.SIGALRM, hang)
    signal.alarm(SECONDS)
    try:
        return comparison(seed, max_cost=2 if seed % 10 == 0 else 0.1)  # some engines are never cheap
    except BaseException:
        print(f"{comparison.__name__}({seed}):\n{traceback.format_exc(limit=-3)[-1500:]}", flush=True)
        return Counter(["FAULTS"])
    finally:
        signal.alarm(0)


def main(models=20_000, first=None, processes=None):
    first = int(time.time()) * 10**6 if first is None else first
    with ProcessPoolExecutor(processes) as pool:
        counts = sum(pool.map(trial, range(first, first + models), chunksize=20), Counter())
    print(f"{models} models from seed {first}")
    for name, count in counts.most_common():
        print(f"{count:8}  {name}")
    return bool(counts["FAULTS"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
