# yaml-language-server: $schema=../experiment.schema.json
title: A tournament of all policies
question: >
  With each free parameter tuned fairly, on runs of its own, which policy loses least on easy and
  hard gaps, on many arms, on rare rewards and on continuous ones?
problems:
  - course_a
  - {label: Close arms, family: bernoulli, means: [0.45, 0.55]}
  - {label: Many arms, family: bernoulli, means: uniform, arms: 10}
  - {label: Rare rewards, family: bernoulli, means: [0.02, 0.05, 0.1]}
  - {label: Continuous rewards, family: beta, means: [0.4, 0.5, 0.6], concentration: 4}
policies:
  - {name: uniform}
  - {name: explore_then_commit, tune: {pulls: [10, 30, 100, 300]}}
  - {name: epsilon_greedy, schedule: constant, tune: {epsilon: [0.01, 0.03, 0.1, 0.3]}}
  - {name: softmax, initial: 1, tune: {temperature: [0.01, 0.03, 0.1, 0.3]}}
  - {name: pursuit, initial: 1, tune: {beta: [0.001, 0.003, 0.01, 0.03, 0.1]}}
  - {name: reinforcement_comparison, alpha: 0.1, tune: {beta: [0.03, 0.1, 0.3, 1]}}
  - {name: gradient, tune: {step_size: [0.1, 0.3, 1, 3]}}
  - {name: ucb, tune: {c: [0.1, 0.25, 0.5, 1]}}
  - ucb1
  - {name: ucb1_tuned}
  - {name: ucb2}
  - {name: ucb_v}
  - {name: moss}
  - {name: kl_ucb}
  - {name: bayes_ucb}
  - {name: imed}
  - thompson
  - {name: exp3}
  - {name: tsallis_inf}
  - {name: successive_elimination}
  - {name: sliding_window_ucb, window: 1000}
  - {name: discounted_ucb, discount: 0.999}
  - {name: discounted_thompson, discount: 0.999}
  - {name: cusum_ucb}
horizon: 5000
seeds: [0, 1]
tuning_seeds: [1000000]
runs: 1000
figures: [spread]
