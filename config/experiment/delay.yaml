# yaml-language-server: $schema=../experiment.schema.json
title: Late feedback
question: >
  While its rewards are on their way, a deterministic policy keeps making the same choice. How
  does regret grow with the delay, and does a randomised policy bear it better?
problems: [course_a]
policies: [epsilon_greedy, ucb1, {name: kl_ucb}, thompson]
sweep:
  delay: [0, 10, 100, 1000]
horizon: 10000
seeds: [0, 1]
runs: 1000
figures: [sweep]
