# yaml-language-server: $schema=../audit.schema.json
source: Baudry, Kaufmann and Maillard (2020), Tables 6, 9 and 10
note: Both policies pull each arm once first, and break ties at random.
budget: 2e8
definitions:
  - &usual
    says: The table gives this regret.
    horizon: {column: horizon}
    published: {value: {column: regret}, sd: {column: sd}, runs: {column: runs}}
  - &thompson {name: thompson, each_arm_first: true}
  - &bernoulli {family: bernoulli, means: uniform, arms: 10}
  - &gaussian {family: gaussian, means: normal, arms: 10}
claims:
  table_6:
    <<: *usual
    rows: {file: baudry.csv, where: {table: 6}}
    problem: {family: bernoulli, means: {column: means}}
    policy: *thompson
  table_9_thompson:
    {<<: *usual, rows: {file: baudry.csv, where: {table: 9, algorithm: TS}}, problem: *bernoulli, policy: *thompson}
  table_9_imed:
    {<<: *usual, rows: {file: baudry.csv, where: {table: 9, algorithm: IMED}}, problem: *bernoulli, policy: {name: imed}}
  table_10_thompson:
    {<<: *usual, rows: {file: baudry.csv, where: {table: 10, algorithm: TS}}, problem: *gaussian, policy: *thompson}
  table_10_imed:
    {<<: *usual, rows: {file: baudry.csv, where: {table: 10, algorithm: IMED}}, problem: *gaussian, policy: {name: imed}}
