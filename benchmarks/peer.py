"""Times semble's in-process search. compare.py runs this with the Python of semble's environment.

It reads a JSON list of queries, prints their times, and waits for its memory to be measured.
"""

import json
import sys
import time

from semble import SembleIndex

if __name__ == "__main__":
    index = SembleIndex.from_path(sys.argv[1])
    times = []
    for query in json.loads(input()):
        started = time.perf_counter()
        index.search(query, top_k=10)
        times.append(time.perf_counter() - started)
    print(json.dumps(times), flush=True)
    sys.stdin.read()
