# yaml-language-server: $schema=../audit.schema.json
source: Sutton and Barto, Reinforcement Learning, 2nd edition, chapter 2
note: >
  The parameters in the figures' legends were taken second-hand. Exercise 2.11 states no result, so
  there is nothing in it to judge.
budget: 2e8
definitions:
  - &testbed {problem: {family: gaussian, means: normal, arms: 10}, horizon: 1000}
  - &tenth {name: epsilon_greedy, schedule: {name: constant, epsilon: 0.1}}
  - &greedy {name: epsilon_greedy, schedule: {name: constant, epsilon: 0}}
  - &optimism {optimistic: {<<: *greedy, initial: 5, step_size: 0.1}, realistic: {<<: *tenth, step_size: 0.1}}
  - &ucb {UCB: {name: ucb, c: 2}, ε-greedy: *tenth}
  - &shifted {problem: {family: gaussian, means: normal, arms: 10, shift: 4}, horizon: 1000}
  - &mean_reward {metric: reward, window: [1, 1000], runs: 2000}
  - &epsilons {epsilon: [0.0078125, 0.015625, 0.03125, 0.0625, 0.125, 0.25]}
  - &steps {step_size: [0.03125, 0.0625, 0.125, 0.25, 0.5, 1, 2]}
  - &cs {c: [0.0625, 0.125, 0.25, 0.5, 1, 2, 4]}
  - &initials {initial: [0.25, 0.5, 1, 2, 4]}
claims:
  greedy_levels_off:
    <<: *testbed
    says: "Figure 2.2: greedy levels off at a reward of about 1."
    policy: *greedy
    published: {metric: reward, window: [901, 1000], value: 1, about: true, runs: 2000}
  best_possible:
    <<: *testbed
    says: "Figure 2.2: the best possible reward is about 1.54."
    note: Uniform play earns 0 on average, so its regret in one step is the best mean.
    policy: {name: uniform}
    horizon: 1
    published: {value: 1.54, about: true}
  greedy_finds_a_third:
    <<: *testbed
    says: "Figure 2.2: greedy finds the best arm in about a third of the tasks."
    policy: *greedy
    published: {metric: optimal, value: 0.333, about: true, runs: 2000}
  ceiling:
    <<: *testbed
    says: "Figure 2.2: ε = 0.1 is never optimal more than 91% of the time."
    policy: *tenth
    horizon: 10000
    bound: {metric: optimal, steps: [100, 1000, 10000], at_most: 0.91}
  patience:
    <<: *testbed
    says: "Figure 2.2: ε = 0.01 leads in the long run."
    policy: *tenth
    horizon: 10000
    compare: {metric: reward, window: [9001, 10000], vary: {epsilon: [0, 0.01, 0.1]}, best: 0.01}
  optimism_early:
    <<: *testbed
    says: "Figure 2.3: optimism does worse at first."
    compare: {metric: optimal, window: [1, 100], policies: *optimism, best: realistic, runs: 2000}
  optimism_late:
    <<: *testbed
    says: "Figure 2.3: optimism does better in the end."
    compare: {metric: optimal, window: [901, 1000], policies: *optimism, best: optimistic, runs: 2000}
  ucb_early:
    <<: *testbed
    says: "Figure 2.4: UCB trails in the first ten steps."
    compare: {metric: reward, window: [1, 10], policies: *ucb, worst: UCB, runs: 2000}
  ucb_late:
    <<: *testbed
    says: "Figure 2.4: UCB leads after them."
    compare: {metric: reward, window: [11, 1000], policies: *ucb, best: UCB, runs: 2000}
  ucb_spike:
    <<: *testbed
    says: "Figure 2.4: UCB's reward spikes at step 11."
    note: Read as reaching 1 at step 11, from 0 before; the next claim has it fall back.
    policy: {name: ucb, c: 2}
    bound: {metric: reward, at: 11, at_least: 1}
  ucb_spike_ends:
    <<: *testbed
    says: "Figure 2.4: after the spike, UCB's reward falls back."
    policy: {name: ucb, c: 2}
    bound: {metric: reward, window: [12, 20], at_most: 1}
  baseline_small_step:
    <<: *shifted
    says: "Figure 2.5: with step 0.1, the gradient bandit is much worse without its baseline."
    compare:
      <<: &late_optimal {metric: optimal, window: [901, 1000], runs: 2000, best: with}
      policies: {with: {name: gradient, step_size: 0.1}, without: {name: gradient, step_size: 0.1, baseline: false}}
  baseline_large_step:
    <<: *shifted
    says: "Figure 2.5: so it is with step 0.4."
    compare:
      <<: *late_optimal
      policies: {with: {name: gradient, step_size: 0.4}, without: {name: gradient, step_size: 0.4, baseline: false}}
  inverted_u_epsilon:
    <<: *testbed
    says: "Figure 2.6: ε-greedy does best at an intermediate ε."
    policy: *tenth
    compare: {<<: *mean_reward, vary: *epsilons, best: [0.015625, 0.03125, 0.0625, 0.125]}
  inverted_u_gradient:
    <<: *testbed
    says: "Figure 2.6: the gradient bandit does best at an intermediate step."
    policy: {name: gradient}
    compare: {<<: *mean_reward, vary: *steps, best: [0.0625, 0.125, 0.25, 0.5, 1]}
  inverted_u_ucb:
    <<: *testbed
    says: "Figure 2.6: UCB does best at an intermediate c."
    policy: {name: ucb}
    compare: {<<: *mean_reward, vary: *cs, best: [0.125, 0.25, 0.5, 1, 2]}
  inverted_u_optimism:
    <<: *testbed
    says: "Figure 2.6: optimistic greedy does best at an intermediate starting estimate."
    policy: {<<: *greedy, step_size: 0.1}
    compare: {<<: *mean_reward, vary: *initials, best: [0.5, 1, 2]}
  ucb_is_best:
    <<: *testbed
    says: "Figure 2.6: at its best setting, UCB beats the others at theirs."
    compare:
      <<: *mean_reward
      best: UCB
      policies:
        UCB: {name: ucb, sweep: *cs}
        ε-greedy: {<<: *tenth, sweep: *epsilons}
        gradient: {name: gradient, sweep: *steps}
        optimistic: {<<: *greedy, step_size: 0.1, sweep: *initials}
  drift:
    says: "Exercise 2.5: on drifting arms, a step size of 0.1 beats sample averages."
    problem: {family: gaussian, best: 0, gap: 0, arms: 10, drift: 0.01}
    horizon: 10000
    compare: {policies: {fixed step: {<<: *tenth, step_size: 0.1}, averages: *tenth}, best: fixed step}
