"""Writes a made-up table of parcel deliveries as CSV, for `make demo` to predict which are late.

It has what real tables have: dates, codes, categories, free text and gaps.
Usage: python examples/deliveries.py > deliveries.csv
"""

import csv
import math
import random
import sys
from datetime import date, timedelta

# Each with what it adds to the log-odds of being late.
DEPOTS = {"007": -0.6, "012": 0.0, "031": 0.9, "048": -0.2, "105": 0.3}
VEHICLES = {"van": 0.0, "lorry": 0.5, "cargo bike": -0.4}
ACCESS = {
    "leave it at the front desk": -0.9,
    "the parcel locker is by the entrance": -1.2,
    "ring the bell at the side door": 0.0,
    "a neighbour can take it": -0.4,
    "the gate is locked, call for the code": 1.5,
    "road works, come by the back lane": 1.8,
    "fifth floor and no lift": 0.8,
}
REMARKS = ["", "", "fragile", "keep it upright", "thank you", "mind the dog", "do not fold"]


def delivery(day: date, rng: random.Random) -> dict[str, object]:
    depot, vehicle = rng.choice(list(DEPOTS)), rng.choice(list(VEHICLES))
    distance = rng.lognormvariate(1.2 if vehicle == "cargo bike" else 2.8, 0.7)
    weight = rng.lognormvariate(2.5 if vehicle == "lorry" else 0.8, 0.8)
    access = rng.choice(list(ACCESS)) if rng.random() < 0.7 else ""
    hours = f"open from {rng.randint(7, 11)} to {rng.randint(15, 20)}"
    risk = DEPOTS[depot] + VEHICLES[vehicle] + ACCESS.get(access, 0) + 0.9 * math.log(distance)
    risk += 1.2 * (day.weekday() == 4) + 1.5 * (day.month == 12) - 3.6
    return {
        "shipped": day,
        "depot": depot,
        "vehicle": vehicle,
        "distance_km": round(distance, 1),
        "weight_kg": round(weight, 2) if rng.random() < 0.9 else "",
        "instructions": access and "; ".join(filter(None, [access, hours, rng.choice(REMARKS)])),
        "late": "yes" if rng.random() < 1 / (1 + math.exp(-1.5 * risk)) else "no",
    }


def main() -> None:
    rng = random.Random(0)
    days = sorted(date(2023, 1, 1) + timedelta(rng.randrange(730)) for _ in range(3000))
    rows = [delivery(day, rng) for day in days]
    writer = csv.DictWriter(sys.stdout, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)


if __name__ == "__main__":
    main()
