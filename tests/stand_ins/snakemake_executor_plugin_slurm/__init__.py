"""In place of SLURM: each job is a process of its own, and its request goes to requests.txt."""

from dataclasses import replace

from snakemake.executors import local

common_settings = replace(local.common_settings, non_local_exec=True)


class Executor(local.Executor):
    cores = "all"

    def run_single_job(self, job):
        with open("requests.txt", "a") as requests:  # noqa: PTH123
            print(job.rule.name, job.resources.runtime, job.resources.mem_mb, file=requests)
        return self.pool.submit(self.spawn_job, job)
