# yaml-language-server: $schema=../experiment.schema.json
title: Starting estimates and ties
question: >
  An arm's first reward replaces its starting estimate, so that estimate is often said not to
  matter. Does it, and how much of its effect is really the rule for breaking ties?
problems: [course_a]
policies: [epsilon_greedy]
sweep:
  initial: [0, 0.5, 1]
  ties: [first, random]
horizon: 1000
seeds: [0, 1, 2, 3]
runs: 10000
figures: [sweep]
