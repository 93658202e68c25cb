# yaml-language-server: $schema=../experiment.schema.json
title: Arms that move
question: >
  When the means wander, or change places all at once, old rewards mislead. Which way of
  forgetting them follows the best arm most closely?
problems:
  - {label: Random walk, family: bernoulli, means: [0.5, 0.5, 0.5], drift: 0.005}
  - label: Change points
    family: bernoulli
    means: [0.3, 0.5, 0.7]
    changes:
      - {after: 3000, means: [0.7, 0.5, 0.3]}
      - {after: 6000, means: [0.3, 0.7, 0.5]}
policies:
  - epsilon_greedy
  - {label: "ε = 0.1, fixed step", name: epsilon_greedy, schedule: constant, tune: {step_size: [0.01, 0.03, 0.1, 0.3]}}
  - ucb1
  - thompson
  - {name: sliding_window_ucb, tune: {window: [100, 300, 1000, 3000]}}
  - {name: discounted_ucb, xi: 0.15, tune: {discount: [0.99, 0.997, 0.999, 0.9997]}}
  - {name: discounted_thompson, tune: {discount: [0.99, 0.997, 0.999, 0.9997]}}
  - {name: cusum_ucb, tune: {threshold: [5, 10, 20, 40]}}
horizon: 10000
seeds: [0, 1]
tuning_seeds: [1000000]
runs: 1000
figures: [spread]
