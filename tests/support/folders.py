"""Made-up notes on plainly different subjects, for tests of profiles."""

import random

WORDS = {
    "sport/hockey": "hockey puck goalie rink skates penalty overtime stick slapshot playoffs ice icing",
    "sport/tennis": "tennis racket serve volley baseline wimbledon backhand deuce umpire clay forehand tiebreak",
    "food": "recipe oven flour butter garlic simmer sauce dough bake onion pepper saucepan",
    "space": "orbit rocket astronaut launch satellite telescope lunar planet capsule booster galaxy comet",
    "law": "judge lawsuit verdict attorney plaintiff statute jury appeal testimony contract witness tribunal",
}
FILLER = "yesterday friend morning table window letter street paper evening village corner answer"


def notes(subjects, each, seed=0):
    """`each` notes on every subject, and the subject of each note."""
    rng = random.Random(seed)
    truth = [subject for subject in subjects for _ in range(each)]
    words = [rng.sample(WORDS[subject].split(), 6) + rng.sample(FILLER.split(), 2) for subject in truth]
    return [{"title": " ".join(some[:2]), "text": "The " + " and the ".join(some[2:])} for some in words], truth
