# Each job asks for the time and memory that its shards need. See docs/clusters.md.
executor: slurm
jobs: 100
latency-wait: 60 # for a file written on a node to show here
retries: 2 # each with twice the time and memory
