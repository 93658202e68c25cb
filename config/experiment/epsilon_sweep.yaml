# yaml-language-server: $schema=../experiment.schema.json
title: How much to explore
question: >
  A small ε is slow to find the best arm, and a large one keeps paying for arms it knows to be
  worse. Which constant ε loses least on three arms?
problems: [course_a, course_b]
policies: [course]
sweep:
  epsilon: [0.01, 0.05, 0.1, 0.3]
horizon: 1000
seeds: [0, 1, 2, 3]
runs: 2500
figures: [sweep, trace, regret_split]
