-- Nodes for the times in which nobody owned them. An owner's nodes are neither a choice for others nor a loss to them.
create or replace view books.public_nodes as
select v.* replace (greatest(v.from_time, h.from_time) as from_time, least(v.until_time, h.until_time) as until_time)
from books.node_versions v left join books.holdings h on h.cluster = v.cluster and h.node = v.node and books.live(h.since, h.until)
where coalesce(h.group_name, '') = '';

-- The public nodes, numbered by kind.
create or replace view books.node_kinds as
select cluster, node, weight, cpus, mem_mib, gpus, gpu_type, features, from_time, until_time,
    dense_rank() over (order by cluster, weight, cpus, mem_mib, gpus, gpu_type, features, from_time, until_time) as kind
from books.public_nodes;

-- The one-node runs, from first to last, on a node with more weight, and more memory, GPUs or CPUs, than a kind of node that would have served.
create or replace macro books.heavy_runs(first_run, last_run) as table
with kinds as materialized (
    select distinct * exclude (node) from books.node_kinds
), choices as materialized (
    select n.cluster, n.node, n.weight, n.mem_mib as node_mib, n.gpus as node_gpus, k.gpu_type = n.gpu_type as same_gpus,
        k.kind, k.weight as lighter, k.cpus as has_cpus, k.mem_mib as has_mib, k.gpus as has_gpus, k.features,
        greatest(n.from_time, k.from_time) as from_time, least(n.until_time, k.until_time) as until_time
    from books.public_nodes n
    join kinds k on k.cluster = n.cluster and k.weight < n.weight and (k.mem_mib < n.mem_mib or k.gpus < n.gpus or k.cpus < n.cpus)
)
select run, r.cluster, start, r.cpus, r.mem_mib, r.gpus, weight, node_mib, node_gpus, kind, lighter
from books.runs r
join choices c on c.cluster = r.cluster and c.node = r.node_list and start >= c.from_time and start < c.until_time
    and has_cpus >= r.cpus and has_mib >= r.mem_mib and has_gpus >= r.gpus and (r.gpus = 0 or same_gpus)
where run between first_run and last_run and books.live(r.since, r.until) and start > 0 and reservation = ''
    and books.worth_telling(1000 * r.cpus * (finish - start))
    and list_has_all(string_split(c.features, ','), regexp_extract_all(constraints, '[\w.-]+'));

-- How many of the lighter nodes were in service and had room when each of those runs started.
-- Each node's room is worked out once, as steps in time. A run then meets only the steps of its own hour.
create or replace macro books.lighter_room(first_run, last_run) as table
with heavy as materialized (
    from books.heavy_runs(first_run, last_run)
), watched as materialized (
    select cluster, node, kind, cpus, mem_mib, gpus, first, last
    from books.node_kinds join (select kind, min(start) as first, max(start) as last from heavy group by kind) using (kind)
), taken as (
    select cluster, unnest(names) as node, greatest(start, submit) as from_time, finish as until_time,
        cpus / nodes as cpus, mem_mib / nodes as mem_mib, gpus / nodes as gpus
    from books.runs join (select node_list, nodes as names from books.host_lists) using (node_list)
    where books.live(since, until) and start > 0 and start <= (select max(last) from watched) and finish > (select min(first) from watched)
    union all
    select cluster, node, from_time, until_time, 1e6, 0, 0 from books.downtime
), changes as (
    select kind, node, first as time, cpus, mem_mib, gpus, last from watched
    union all
    select kind, node, unnest([greatest(from_time, first), until_time]), unnest([-t.cpus, t.cpus]), unnest([-t.mem_mib, t.mem_mib]),
        unnest([-t.gpus, t.gpus]), last
    from taken t join watched using (cluster, node) where from_time <= last and until_time > greatest(from_time, first)
), steps as (
    select kind, time, least(lead(time) over in_order, last + 1) as until_time,
        sum(cpus) over so_far as cpus, sum(mem_mib) over so_far as mem_mib, sum(gpus) over so_far as gpus
    from changes
    window in_order as (partition by kind, node order by time), so_far as (in_order rows unbounded preceding)
), hours as (
    select *, unnest(range(time // 3600, (until_time - 1) // 3600 + 1)) as hour from steps where until_time > time and cpus > 0.5
), room as (
    select run, count(*) as free
    from hours s join (select *, start // 3600 as hour from heavy) h using (kind, hour)
    where start >= time and start < until_time and h.cpus <= s.cpus + 0.001 and h.mem_mib <= s.mem_mib + 0.001 and h.gpus <= s.gpus + 0.001
    group by run
)
select run, any_value(weight) as weight, any_value(node_mib) as node_mib, any_value(node_gpus) as node_gpus, min(lighter) as lighter,
    coalesce(any_value(free), 0) as free
from heavy left join room using (run) group by run;

create or replace macro books.heavy_node_findings(first_run, last_run) as table
select run, 'heavy-node' as kind, held as stake,
    format('It held {} and {} on {} (weight {}, {}{}), though a node of weight {} would have served. {}',
        books.counted(cpus, 'CPU'), books.size(mem_mib), node_list, weight, books.size(node_mib),
        if(node_gpus > 0, ', ' || books.counted(node_gpus, 'GPU'), ''), lighter,
        if(free > 0, books.counted(free, 'lighter node') || ' had room when it started.', 'No lighter node had room when it started.')) as evidence,
    if(free > 0, 'The partition or the request steered it to a scarce node. Check that its partition has the lighter nodes too.',
        'It overflowed from full nodes. If jobs that need this node wait, keep it in a partition of its own.') as advice,
    if(free > 0, '#SBATCH --exclude=' || node_list, format('slurm.conf: take {} out of PartitionName={}', node_list, partition)) as fix,
    cluster, job_id, job_name, user_name, group_name, quarter, finish
from books.lighter_room(first_run, last_run) join books.measured_runs using (run)
where run between first_run and last_run and books.worth_telling(held);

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

-- The findings on the runs from first to last. figures.Findings lists these parts too.
create or replace macro books.run_findings(first_run, last_run) as table
from (
    select * replace (round(stake)::bigint as stake), false as staff_only
    from (from books.record_findings union all from books.scattered_findings union all from books.idle_node_findings)
    union all
    select * replace (round(stake)::bigint as stake), true
    from (from books.heavy_node_findings(first_run, last_run) union all from books.runaway_findings)
)
where run between first_run and last_run;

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
from (from books.run_findings(1, 1::bigint << 62) union all from books.node_findings);
