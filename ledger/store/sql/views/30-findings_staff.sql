-- Nodes for the times in which nobody owned them. An owner's nodes are neither a choice for others nor a loss to them.
create or replace view books.public_nodes as
select v.* replace (greatest(v.from_time, h.from_time) as from_time, least(v.until_time, h.until_time) as until_time)
from books.node_versions v left join books.holdings h on h.cluster = v.cluster and h.node = v.node and books.live(h.since, h.until)
where coalesce(h.group_name, '') = '';

-- One-node runs on a node with more weight, and more memory, GPUs or CPUs, than a kind of node that would have served.
create or replace view books.heavy_runs as
with kinds as (
    select cluster, weight, cpus, mem_mib, gpus, gpu_type, features, from_time, until_time, list(node) as names from books.public_nodes group by all
)
select r.run, r.cluster, start, r.cpus, r.mem_mib, r.gpus, n.weight, n.mem_mib as node_mib, n.gpus as node_gpus, k.weight as lighter,
    k.cpus as has_cpus, k.mem_mib as has_mib, k.gpus as has_gpus, names
from books.runs r
join books.public_nodes n on n.cluster = r.cluster and n.node = r.node_list and start >= n.from_time and start < n.until_time
join kinds k on k.cluster = r.cluster and k.weight < n.weight and (k.mem_mib < n.mem_mib or k.gpus < n.gpus or k.cpus < n.cpus)
    and start >= k.from_time and start < k.until_time and k.cpus >= r.cpus and k.mem_mib >= r.mem_mib and k.gpus >= r.gpus
    and (r.gpus = 0 or k.gpu_type = n.gpu_type)
where books.live(r.since, r.until) and start > 0 and reservation = '' and books.worth_telling(1000 * r.cpus * (finish - start))
    and list_has_all(string_split(k.features, ','), regexp_extract_all(constraints, '[\w.-]+'));

-- How many of the lighter nodes were in service and had room when each of those runs started.
create or replace view books.lighter_room as
with others as (
    select cluster, node_list, cpus / nodes as cpus, mem_mib / nodes as mem_mib, gpus / nodes as gpus, greatest(start, submit) as start, finish,
        unnest(range(start // 86400, finish // 86400 + 1)) as day
    from books.runs where books.live(since, until) and start > 0
), lists as (
    select run, node_list, sum(cpus) as cpus, sum(mem_mib) as mem_mib, sum(gpus) as gpus
    from (select distinct run, cluster, start as time from books.heavy_runs) h
    join others o on o.cluster = h.cluster and o.day = time // 86400 and o.start <= time and o.finish > time
    group by run, node_list
), taken as (
    select run, node, sum(cpus) as cpus, sum(mem_mib) as mem_mib, sum(gpus) as gpus
    from (select *, unnest(books.hosts(node_list)) as node from lists) group by run, node
)
select run, any_value(weight) as weight, any_value(node_mib) as node_mib, any_value(node_gpus) as node_gpus, min(lighter) as lighter,
    count(*) filter (d.node is null and h.cpus + coalesce(t.cpus, 0) <= has_cpus + 0.001
        and h.mem_mib + coalesce(t.mem_mib, 0) <= has_mib + 0.001 and h.gpus + coalesce(t.gpus, 0) <= has_gpus + 0.001) as free
from (select * exclude (names), unnest(names) as node from books.heavy_runs) h
left join taken t using (run, node)
left join books.downtime d on d.cluster = h.cluster and d.node = h.node and start >= d.from_time and start < d.until_time
group by run;

create or replace view books.heavy_node_findings as
select run, 'heavy-node' as kind, held as stake,
    format('It held {} and {} on {} (weight {}, {}{}), though a node of weight {} would have served. {}',
        books.counted(cpus, 'CPU'), books.size(mem_mib), node_list, weight, books.size(node_mib),
        if(node_gpus > 0, ', ' || books.counted(node_gpus, 'GPU'), ''), lighter,
        if(free > 0, books.counted(free, 'lighter node') || ' had room when it started.', 'No lighter node had room when it started.')) as evidence,
    if(free > 0, 'The partition or the request steered it to a scarce node. Check that its partition has the lighter nodes too.',
        'It overflowed from full nodes. If jobs that need this node wait, keep it in a partition of its own.') as advice,
    if(free > 0, '#SBATCH --exclude=' || node_list, format('slurm.conf: take {} out of PartitionName={}', node_list, partition)) as fix,
    cluster, job_id, job_name, user_name, group_name, quarter, finish
from books.lighter_room join books.measured_runs using (run) where books.worth_telling(held);

create or replace view books.runaway_findings as
select run, 'runaway' as kind, held / (seconds - suspended) * (finish - start - suspended - time_limit) as stake,
    format('It is still listed as running, {:,.0f} hours past its time limit.', (finish - start - suspended - time_limit) / 3600) as evidence,
    'Its end was probably never recorded. It is charged only to its limit, but sreport goes on counting it.' as advice,
    'sacctmgr show runawayjobs' as fix,
    cluster, job_id, job_name, user_name, group_name, quarter, finish
from (
    select run, cluster, job_id, job_name, user_name, start, finish, suspended, time_limit
    from books.runs where books.live(since, until) and unfinished and books.overdue(start, finish, suspended, time_limit)
) join (
    select run, max(quarter) as quarter, max(group_name) as group_name, sum(cores) as held, max(until_time) - min(from_time) as seconds
    from books.charges where books.live(since, until) group by run
) using (run)
where seconds > suspended;

create or replace view books.node_findings as
select null::bigint as run, 'untracked-memory' as kind, sum(cores)::bigint as stake,
    format('Jobs ran on {} whose RealMemory is not set: {}{}.', books.counted(count(*), 'node'),
        array_to_string(list(node order by node)[:5], ', '), if(count(*) > 5, ' and more', '')) as evidence,
    'Slurm cannot keep jobs there from taking each other''s memory, and memory is left out of their charges.' as advice,
    'slurm.conf: RealMemory= on their NodeName lines, as slurmd -C prints it' as fix,
    cluster, null as job_id, null as job_name, null as user_name, null as group_name, quarter, null as finish, true as staff_only
from (select cluster, node, quarter, sum(cores) as cores from books.node_use where since <= books.as_of() group by all having sum(cores) > 0)
semi join (from books.node_periods where mem_mib <= 1) using (cluster, node, quarter)
group by cluster, quarter;

-- Books.Findings lists these parts too.
create or replace view books.exact_findings as
select * replace (round(stake)::bigint as stake), false as staff_only
from (from books.record_findings union all from books.scattered_findings union all from books.idle_node_findings)
union all
select * replace (round(stake)::bigint as stake), true from (from books.heavy_node_findings union all from books.runaway_findings)
union all
from books.node_findings;

-- findings: One row for each piece of advice. A job may have several, and their core-hours may overlap
-- findings.kind: idle-cores, idle-nodes, scattered, smt-memory or unused-memory; for staff, heavy-node, runaway or untracked-memory
-- findings.job_id: The job's id as Slurm shows it; null for a finding about nodes
-- findings.job_name: The job's name
-- findings.quarter: The last quarter in which the run was charged
-- findings.core_hours: The physical core-hours at stake over the whole run, before any rule's factor
-- findings.evidence: What was measured
-- findings.advice: What to do about it
-- findings.fix: The sbatch line, command or setting that does it
-- findings.staff_only: Whether it is kept out of the group's statement
create or replace view findings as
select kind, cluster, job_id, job_name, user_name, group_name, quarter, books.hours(stake) as core_hours, evidence, advice, fix, staff_only, run as run_id
from books.exact_findings;
