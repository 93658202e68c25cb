# yaml-language-server: $schema=../audit.schema.json
source: the blog post behind kukumber/k-armed_epsilon-greedy
note: The set-up is that of its text, with sample averages; its notebook starts every count at 1.
definitions:
  - &greedy {name: epsilon_greedy, schedule: {name: constant, epsilon: 0.1}, random_first_step: true}
  - &usual {problem: {family: gaussian, means: normal, arms: 10}, policy: *greedy, horizon: 1000}
  - &epsilons {epsilon: [0, 0.001, 0.01, 0.1, 0.25, 0.5, 1]}
  - &never {<<: *greedy, schedule: {name: constant, epsilon: 0}}
  - &always {<<: *greedy, schedule: {name: constant, epsilon: 1}}
claims:
  best_reward:
    <<: *usual
    says: ε = 0.1 earns the most.
    compare: {metric: reward, window: [901, 1000], vary: *epsilons, best: 0.1, runs: 2000}
  best_optimal:
    <<: *usual
    says: ε = 0.1 is optimal most often.
    compare: {metric: optimal, window: [901, 1000], vary: *epsilons, best: 0.1, runs: 2000}
  greedy_reward:
    <<: *usual
    says: ε = 0 earns about 1.
    policy: *never
    published: {metric: reward, window: [901, 1000], value: 1, about: true, runs: 2000}
  nearly_greedy_reward:
    <<: *usual
    says: ε = 0.001 earns about 1.
    policy: {<<: *greedy, schedule: {name: constant, epsilon: 0.001}}
    published: {metric: reward, window: [901, 1000], value: 1, about: true, runs: 2000}
  random_reward:
    <<: *usual
    says: ε = 1 earns about 0.
    policy: *always
    within: 0.1
    published: {metric: reward, window: [901, 1000], value: 0, about: true, runs: 2000}
  random_optimal:
    <<: *usual
    says: ε = 1 is optimal about 10% of the time.
    policy: *always
    published: {metric: optimal, window: [901, 1000], value: 10%, about: true, runs: 2000}
  greedy_optimal:
    <<: *usual
    says: Greedy is optimal about 30% of the time.
    policy: *never
    published: {metric: optimal, window: [901, 1000], value: 30%, about: true, runs: 2000}
  plotted_optimal:
    <<: *usual
    says: Its plot reads about 75% optimal for ε = 0.1 at the last step.
    published: {metric: optimal, value: 75%, about: true, runs: 2000}
