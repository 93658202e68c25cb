# yaml-language-server: $schema=../experiment.schema.json
title: The caption contest
question: >
  Readers rated 27 captions for a New Yorker cartoon (NEXT's data, CC BY 4.0) as unfunny, somewhat
  funny or funny. Replaying those ratings, which policy spends fewest on the weaker captions?
problems:
  - label: Contest 509
    family: empirical
    file: data/caption_contest_509.csv
    outcomes: {unfunny: 1, somewhat_funny: 2, funny: 3}
policies:
  - {name: uniform}
  - epsilon_greedy
  - ucb1
  - {name: kl_ucb}
  - thompson
  - {name: successive_elimination}
horizon: 10000
seeds: [0, 1]
runs: 500
figures: [spread]
