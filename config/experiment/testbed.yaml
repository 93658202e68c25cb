# yaml-language-server: $schema=../experiment.schema.json
title: The ten-armed testbed
question: >
  Each run meets ten new arms. From never exploring to always exploring, which ε earns most, and
  how often does each end up on the best arm?
problems: [testbed]
policies: [blog]
sweep:
  epsilon: [0, 0.001, 0.01, 0.1, 0.25, 0.5, 1]
horizon: 1000
seeds: [0, 1, 2, 3]
runs: 500
figures: [sweep]
