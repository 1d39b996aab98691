#!/usr/bin/env python3
"""Draw a random cluster, and record a random sequence of requests on it.

    python3 draw.py conf KIND SEED CASE
    .ci/slurm-lab up CASE; .ci/slurm-lab env python3 draw.py jobs KIND SEED CASE; .ci/slurm-lab down

KIND "common" keeps to everyday settings and options; "wide" draws from all that the allocator models.
"""
import os, random, sys

from record import Recorder

REQUESTS = 120


class Site:
    def __init__(self, kind, seed):
        r = random.Random(f"{kind}{seed}")
        self.wide = kind == "wide"
        rare = lambda p: self.wide and r.random() < p
        self.threads = 2 if r.random() < 0.35 else 1
        self.gpus, self.tree, self.memory = r.random() < 0.3, r.random() < 0.45, r.random() < 0.9
        select = [("CR_CPU" if rare(0.25) else "CR_Socket" if rare(0.12) else "CR_Core") + "_Memory" * self.memory]
        select += ["CR_ONE_TASK_PER_CORE"] * (self.threads > 1 and "Core" in select[0] and r.random() < 0.3)
        select += ["CR_LLN"] * (r.random() < 0.12) + ["CR_CORE_DEFAULT_DIST_BLOCK"] * rare(0.3) + ["CR_Pack_Nodes"] * rare(0.1)
        self.conf = ["SelectType=select/cons_tres", "SelectTypeParameters=" + ",".join(select)]
        if self.memory:
            self.conf += [f"DefMemPerCPU={r.choice([1000, 1500, 2000])}"] * (not rare(0.08)) + ["MaxMemPerCPU=4000"] * rare(0.25)
        if self.tree:
            self.conf += ["TopologyPlugin=topology/tree"] + ["TopologyParam=TopoOptional"] * (r.random() < 0.25)
        self.conf += ["GresTypes=gpu"] * self.gpus + ["EnforcePartLimits=ALL"] * rare(0.15)
        if self.gpus:
            self.conf += ["DefCpuPerGPU=2"] * rare(0.2) + ["DefMemPerGPU=4000"] * (self.memory and rare(0.2))
        if rare(0.15):
            self.conf += ["SchedulerType=sched/builtin", "SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,pack_serial_at_end"]
        self.draw_nodes(r, rare)
        self.conf.append("PartitionName=batch Nodes=ALL Default=YES")
        extra = r.choice(["OverSubscribe=EXCLUSIVE", "OverSubscribe=EXCLUSIVE", "LLN=YES", "MaxNodes=2", "MinNodes=2", "MaxMemPerNode=30000",
                          "DefMemPerNode=10000", "MaxCPUsPerNode=8", "MaxTime=60"]) if self.wide else "DefMemPerCPU=1800" * self.memory
        self.conf.append(f"PartitionName=other Nodes={','.join(sorted(r.sample(self.names, len(self.names) // 2 + 1)))} {extra}")
        self.topology = self.draw_tree(r, 2 if rare(0.25) else 1) if self.tree else []

    def draw_nodes(self, r, rare):
        self.names, self.features, self.cpus, self.total, self.types = [], [], 0, 0, []
        kinds, weighted = r.choice([2, 3] if self.gpus else [1, 1, 2, 3]), r.random() < 0.6
        for k, prefix in enumerate(r.sample("abcde", kinds)):
            count, sockets, cores = r.randint(8 // kinds, 14 // kinds), r.choice([1, 2, 2, 2, 2, 4]), r.choice([4, 6, 8, 10, 12, 14, 16, 32])
            cpus = sockets * cores * self.threads
            line = f"NodeName={prefix}[01-{count:02}] Sockets={sockets} CoresPerSocket={cores} ThreadsPerCore={self.threads}"
            line += f" RealMemory={cpus * r.choice([2000, 3000, 4000, 5300]) if self.memory else 1} Feature=f{prefix},g{k % 2}"
            line += f" Weight={r.choice([1, 10, 20])}" * weighted + f" CPUs={sockets * cores}" * (self.threads > 1 and rare(0.15))
            line += " CoreSpecCount=2" * rare(0.08) + " MemSpecLimit=2000" * (self.memory and rare(0.1))
            if self.gpus and k > 0:
                self.types.append(["v100", "a100"][k - 1])
                line += f" Gres=gpu:{self.types[-1]}:{r.choice([2, 4, 4, 8])}"
            self.conf.append(line)
            self.names += [f"{prefix}{i:02}" for i in range(1, count + 1)]
            self.features.append(f"f{prefix}")
            self.cpus, self.total = max(self.cpus, cpus), self.total + cpus * count
        self.cpus = self.total // len(self.names)

    def draw_tree(self, r, roots):
        lines, level, rest = [], [], list(self.names)
        while rest:
            size = r.randint(1, 5)
            level.append(f"s{len(lines)}")
            lines.append(f"SwitchName={level[-1]} Nodes={','.join(rest[:size])}")
            rest = rest[size:]
        while len(level) > roots:
            size, below, level = r.choice([2, 2, 3, 9]), level, []
            for i in range(0, len(below), size):
                level.append(f"s{len(lines)}")
                lines.append(f"SwitchName={level[-1]} Switches={','.join(below[i:i + size])}")
        return lines

    def shape(self, r):
        c, n = self.cpus, r.randint(2, 4)
        few = lambda most: max(1, int(most ** r.random()))
        shapes = [f"--ntasks={few(c)}", f"--ntasks={r.randint(1, 3 * c)}", f"--ntasks=1 --cpus-per-task={few(c)}",
                  f"--ntasks={few(12)} --cpus-per-task={r.choice([2, 3, 4, 6, 8])}", f"--nodes=1 --ntasks={few(c)}",
                  f"--nodes={n} --ntasks={n + few(n * c * 3 // 4)}", f"--nodes={n} --ntasks-per-node={few(c)}",
                  r.choice([f"--nodes={n - 1} --exclusive", f"--nodes=1 --ntasks={few(6)} --cpus-per-task={r.randint(2, 4)}"])]
        if self.wide:
            shapes += [f"--nodes={n - 1}-{n + r.randint(0, 2)}" + r.choice(["", f" --ntasks={n + 2 + few(2 * c)}", f" --ntasks-per-node={few(c)}"]),
                       f"--ntasks={few(2 * c)} --ntasks-per-node={few(c)}", f"--nodes={n} --ntasks-per-node={few(4)} --cpus-per-task={r.randint(2, 5)}",
                       r.choice([f"--ntasks={few(2 * c)} --exclusive", f"--nodes={n} --cpus-per-task={few(c)}"])]
        if self.gpus and r.random() < 0.55:
            g, t = r.choice([1, 1, 2, 2, 3, 4]), r.choice(self.types)
            shapes = [f"--gres=gpu:{g} --ntasks=1 --cpus-per-task={few(8)}", f"--gpus={few(9)}", f"--gres=gpu:{t}:{g}",
                      f"--nodes=1 --gpus={g} --cpus-per-task={few(8)}", f"--nodes=2 --gpus-per-node={g} --ntasks={2 * few(4)}",
                      f"--nodes=2 --ntasks-per-node={few(4)} --gres=gpu:{g}"]
            if self.wide:
                shapes += [f"--ntasks={few(6)} --gpus-per-task={r.randint(1, 2)}", f"--gpus={t}:{few(9)} --ntasks={few(9)}", f"--nodes=2 --gpus={g + 1}",
                           f"--gres=gpu:{g} --cpus-per-gpu={few(5)}", f"--gres=gpu:{g} --ntasks={few(2 * c)}", f"--gres=gpu:{g} --exclusive"]
        return r.choice(shapes)

    def request(self, r):
        words = [self.shape(r)]
        def maybe(p, *options):
            if r.random() < p:
                words.append(r.choice(options))
        if self.memory:
            sizes = [f"--mem={max(1, int((self.cpus * 2) ** r.random()))}G"] * 4 + [f"--mem-per-cpu={r.choice([500, 1000, 3000, 4096, 8000])}"] * 2
            maybe(0.55, *sizes, *["--mem=0" if "gpu" not in words[0] else "--mem-per-gpu=6G"] * self.wide)
        maybe(0.25 * (self.threads > 1), "--hint=nomultithread", "--threads-per-core=1", "--ntasks-per-core=1")
        maybe(0.15 * self.tree, "--switches=1", "--switches=1", "--switches=2")
        maybe(0.12, "--partition=other")
        a, b = r.choice(self.features), r.choice(self.features)
        maybe(0.12 * (len(self.features) > 1), f"--constraint={a}", f"'--constraint={a}|{b}'", f"'--constraint=[{a}|{b}]'", f"'--constraint={a}&g0'")
        if self.wide:
            maybe(0.14, f"--nodelist={r.choice(self.names)}", f"--nodelist={','.join(r.sample(self.names, 2))}", f"--exclude={','.join(r.sample(self.names, 3))}")
            if "hint" not in " ".join(words):
                maybe(0.1, "--distribution=block:block", "--distribution=cyclic", "--distribution=block:cyclic", "--distribution=block")
            maybe(0.06, "--contiguous", "--spread-job", "--mincpus=4", "--time=120")
        return " ".join(words)


def record(site, r, case):
    rec, held = Recorder(), {}
    for _ in range(REQUESTS):
        step = rec.submit(site.request(r))
        if step["outcome"] == "started":
            held[step["job"]] = sum(n["cpus"] for n in step["nodes"])
        goal = r.uniform(0.35, 0.9) * site.total - (step["outcome"] == "pending") * site.cpus
        while held and (sum(held.values()) > goal or r.random() < 0.15):
            job = r.choice(sorted(held))
            del held[job]
            rec.cancel(job)
    rec.save(case)


if __name__ == "__main__":
    action, kind, seed, case = sys.argv[1:]
    site = Site(kind, seed)
    if action == "jobs":
        record(site, random.Random(seed), case)
    else:
        os.makedirs(case, exist_ok=True)
        for name, lines in ("slurm.conf", site.conf), ("topology.conf", site.topology):
            if lines:
                with open(os.path.join(case, name), "w") as f:
                    f.write("\n".join(lines) + "\n")
