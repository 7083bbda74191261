"""Counts the ratings of each movie, under a hash partitioner of 100 and a range partitioner of 10.

Usage: python examples/ratings.py OUTPUT_DIRECTORY [RATINGS]
"""

import random
import sys
from pathlib import Path

import croupier

MOVIES = 4000
USERS = 6000


def generate(path: Path, ratings: int) -> None:
    """Lines of user::movie::stars::time. Movies with low numbers are the popular ones."""
    chance = random.Random(1)
    with path.open("w") as file:
        for time in range(ratings):
            movie = 1 + int(MOVIES * chance.random() ** 2)
            file.write(f"{chance.randint(1, USERS)}::{movie}::{chance.randint(1, 5)}::{10**9 + time}\n")


def main(output: Path, ratings: int) -> None:
    output.mkdir(parents=True, exist_ok=True)
    generate(output / "ratings.dat", ratings)

    session = croupier.Session()
    pairs = session.textFile(output / "ratings.dat").map(lambda line: (int(line.split("::")[1]), 1))

    partitioners = {"hash": croupier.HashPartitioner(100), "range": croupier.RangePartitioner(10, pairs)}
    for name, partitioner in partitioners.items():
        # The sum finds each movie's ratings together already, so it shuffles nothing.
        counts = pairs.partitionBy(partitioner).reduceByKey(lambda a, b: a + b)
        counts.saveAsTextFile(output / name)
        print(f"{name}: {counts.getNumPartitions()} part files; movie 1 has {counts.lookup(1)} ratings")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) == 3 else 200_000)
