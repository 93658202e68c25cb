# yaml-language-server: $schema=../experiment.schema.json
# Sutton and Barto (2018), Figure 2.6. They plot mean reward, which is 1.54 less regret per step.
title: A parameter study
question: >
  Every method has a parameter that sets how much it explores. On the ten-armed testbed, how good
  is each at its best, and how much does a wrong setting cost?
problems: [testbed]
policies:
  - name: epsilon_greedy
    schedule: constant
    sweep: {epsilon: [0.0078125, 0.015625, 0.03125, 0.0625, 0.125, 0.25]}
  - name: gradient
    sweep: {step_size: [0.03125, 0.0625, 0.125, 0.25, 0.5, 1, 2]}
  - name: ucb
    sweep: {c: [0.0625, 0.125, 0.25, 0.5, 1, 2, 4]}
  - label: optimistic greedy
    name: epsilon_greedy
    schedule: {name: constant, epsilon: 0}
    step_size: 0.1
    sweep: {initial: [0.25, 0.5, 1, 2, 4]}
horizon: 1000
seeds: [0, 1]
runs: 5000
figures: [sweep]
