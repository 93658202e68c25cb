# yaml-language-server: $schema=../audit.schema.json
source: Kuleshov and Precup (2014), Algorithms for multi-armed bandit problems, Figures 1 to 4
note: >
  Estimates start at 1. The paper does not state its tie rule, whether that start counts as an
  observation, or where reinforcement comparison's reference starts; we take random, no, and 1.
definitions:
  - &usual
    problem: {family: gaussian, means: uniform, arms: {column: arms}, sd: {column: sd}}
    horizon: 1000
  - &legend {<<: *usual, says: The legend gives this regret., published: {value: {column: regret}, runs: 1000}}
  - &greedy {name: epsilon_greedy, schedule: {name: constant, epsilon: {column: epsilon}}, initial: 1}
  - &softmax {name: softmax, temperature: {column: tau}, initial: 1}
  - &comparison {name: reinforcement_comparison, alpha: {column: alpha}, beta: {column: beta}, initial: 1}
  - &all
    ε-greedy: *greedy
    softmax: *softmax
    pursuit: {name: pursuit, beta: {column: rate}, initial: 1}
    reinforcement comparison: *comparison
    UCB1: {name: ucb1}
    UCB1-Tuned: {name: ucb1_tuned}
claims:
  epsilon_greedy:
    <<: *legend
    rows: {file: kuleshov.csv, where: {algorithm: epsilon-greedy}}
    policy: *greedy
  softmax:
    <<: *legend
    rows: {file: kuleshov.csv, where: {algorithm: softmax}}
    policy: *softmax
  pursuit:
    <<: *legend
    rows: {file: kuleshov.csv, where: {algorithm: pursuit}}
    policy: {name: pursuit, beta: {column: beta}, initial: 1}
  reinforcement_comparison:
    <<: *legend
    rows: {file: kuleshov.csv, where: {algorithm: reinforcement-comparison}}
    policy: *comparison
  ucb1:
    <<: *legend
    rows: {file: kuleshov.csv, where: {algorithm: ucb1}}
    policy: {name: ucb1}
  ucb1_tuned:
    <<: *legend
    rows: {file: kuleshov.csv, where: {algorithm: ucb1-tuned}}
    policy: {name: ucb1_tuned}
  softmax_first:
    <<: *usual
    says: Softmax is best.
    rows: {file: kuleshov_settings.csv, where: {first: softmax}}
    compare: {policies: *all, best: softmax, runs: 1000}
  tuned_first:
    <<: *usual
    says: UCB1-Tuned is best.
    rows: {file: kuleshov_settings.csv, where: {first: UCB1-Tuned}}
    compare: {policies: *all, best: UCB1-Tuned, runs: 1000}
  pursuit_last:
    <<: *usual
    says: Pursuit is worst.
    note: The paper says so overall; we judge each setting.
    rows: {file: kuleshov_settings.csv}
    compare: {policies: *all, worst: pursuit, runs: 1000}
