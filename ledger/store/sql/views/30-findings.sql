-- Findings are worked out when they are asked for, so loading pays nothing for them. Each part is a view keyed by run,
-- never a shared CTE, so that a condition on run_id reaches every scan.

create or replace macro books.size(mib) as case
    when mib >= 10240 then format('{:,} GiB', round(mib / 1024)::bigint)
    when mib >= 1024 then replace(format('{:.1f} GiB', mib / 1024), '.0 ', ' ')
    else format('{} MiB', ceil(mib)::bigint) end;
create or replace macro books.counted(n, noun) as format('{:,} {}{}', n::bigint, noun, if(n = 1, '', 's'));

-- Less than five core-hours is not worth a reader's time.
create or replace macro books.worth_telling(stake) as stake >= 5 * 3600000;

-- A run of ten minutes or more, with what it held. Shorter ones are mostly start-up, and too brief for Slurm's sampling.
create or replace view books.measured_runs as
select r.* exclude (since, until, start, load), greatest(r.start, submit) as start, c.* exclude (run),
    1000 * books.run_seconds(r.start, submit, finish, suspended, time_limit, unfinished) as millis,
    held / millis as cores,
    greatest(1, round(cpu_time / held)) as threads,
    -- A running job's steps have not reported yet, and those of a lost node or a resized job never do in full.
    not unfinished and r.state not in ('NODE_FAIL', 'RESIZING') as reported,
    -- MaxRSS is of the largest task. Where the export does not count tasks, each CPU may have had one.
    nullif(max_rss_kib, 0) / 1024 * greatest(nodes, if(tasks > 0, tasks, if(req_cpus > 0, req_cpus, r.cpus))) as peak_mib
from books.runs r join (
    select run, max(quarter) as quarter, max(group_name) as group_name, sum(cores)::bigint as held, sum(memory)::bigint as memory,
        sum(node_cores)::bigint as node_cores, sum(cpus)::bigint as cpu_time, sum(premium)::bigint as premium, bool_or(unknown_size) as unknown_size
    from books.charges where books.live(since, until) group by run
) c using (run)
where books.live(r.since, r.until) and r.start > 0 and millis >= 600000 and held > 0;

-- What a run's own record shows.
create or replace view books.record_findings as
with sized as (
    select *,
        if(cpu_millis < 1.05 * millis, 1, ceil(1.1 * cpu_millis / millis))::bigint as cores_needed,
        ceil(1.25 * peak_mib / nodes / 1024)::bigint as gib_needed,
        if(reported and cpu_millis > 0 and 2 * cpu_millis < held,
            -- The memory that it used would still be paid for. Unmeasured, that counts only where it sets the charge.
            held - greatest(cores_needed * millis, memory * least(1, coalesce(peak_mib / nullif(mem_mib, 0), sign(premium)))), 0) as idle,
        if(reported and premium > 0 and state <> 'OUT_OF_MEMORY' and 2 * peak_mib <= mem_mib,
            memory - greatest(held, memory * 1024 * gib_needed * nodes / mem_mib), 0) as unused,
        -- Memory grew just as the CPUs did, and the job did not come to rely on that.
        if(premium > 0 and threads > 1 and cpus between 1.5 * req_cpus and threads * req_cpus and state <> 'OUT_OF_MEMORY'
                and abs(mem_mib / nullif(req_mem_mib, 0) * req_cpus / cpus - 1) < 0.02 and max_rss_kib / 1024 * greatest(tasks, 1) <= req_mem_mib,
            memory - greatest(held, memory * (req_mem_mib / mem_mib)), 0) as doubled
    from books.measured_runs
), found as (
    select *, unnest(['idle-cores', 'unused-memory', 'smt-memory']) as kind, unnest([idle, unused, doubled]) as stake
    from sized where books.worth_telling(greatest(idle, unused, doubled))
)
select run, kind, stake,
    case kind
        when 'idle-cores' then format('It held {} and kept {:.1f} busy on average ({:.0f}%).',
            books.counted(round(cores), 'core'), cpu_millis / millis, 100 * cpu_millis / held)
        when 'unused-memory' then format('It held {} and used at most {}, so it counted as {} while holding {}.',
            books.size(mem_mib), books.size(peak_mib), books.counted(round(memory / millis), 'core'), round(cores)::bigint)
        else format('It asked for {} and {}, and was given {} and {}.', books.counted(req_cpus, 'CPU'), books.size(req_mem_mib), cpus, books.size(mem_mib))
    end as evidence,
    case kind
        when 'idle-cores' then 'Ask for fewer cores, or check that the program runs in parallel.'
            || if(nodes > 1, ' Slurm measures only the tasks that srun starts.', '')
            || if(memory > 1.01 * cores_needed * millis, ' Lower the memory too, or that will set the charge.', '')
        when 'unused-memory' then 'Memory set the charge, and most of it was never touched. Ask for the peak and a quarter more.'
        else 'On nodes with hyperthreads, --mem-per-cpu counts every thread of a core. Turn the extra threads off, or ask with --mem.'
    end as advice,
    case kind
        when 'idle-cores' then case
            when tasks <= 1 and nodes <= 1 then format('#SBATCH --ntasks=1 --cpus-per-task={}', cores_needed)
            when gpus > 0 then format('#SBATCH --cpus-per-task={}', ceil(cores_needed / greatest(tasks, nodes))::bigint) -- its GPUs need the nodes
            else format('#SBATCH --nodes={} --ntasks={}', ceil(nodes * cores_needed / cores)::bigint, cores_needed) end
        when 'unused-memory' then format('#SBATCH --mem={}G', gib_needed)
        else '#SBATCH --hint=nomultithread'
    end as fix,
    cluster, job_id, job_name, user_name, group_name, quarter, finish
from found where books.worth_telling(stake);

-- Nodes that the request named are wanted, so only a record that gives the request can show scattering.
create or replace view books.scattered_findings as
with spread as (
    select *, ceil(nodes * greatest(held, memory * least(1, nullif(req_mem_mib, 0) / nullif(mem_mib, 0)), if(req_mem_mib = 0, memory, 0)) / node_cores - 0.001) as by_size,
        -- A task cannot be split between nodes.
        if(tasks >= nodes, ceil(tasks / greatest(1, floor(node_cores / nodes / (held / tasks) + 0.001))), 0) as by_tasks
    from books.measured_runs where req_nodes > 0 and nodes > req_nodes and not unknown_size
), sized as (
    select s.*, greatest(by_size, by_tasks, req_nodes, ceil(s.gpus / nullif(v.gpus, 0)))::bigint as needed, s.held * (1 - needed / nodes) as stake
    from spread s join (select node_list, nodes[1] as first_node from books.host_lists) using (node_list)
    left join books.node_versions v
        on v.cluster = s.cluster and v.node = if(s.gpus > 0, first_node, '') and start >= v.from_time and start < v.until_time
)
select run, 'scattered' as kind, stake,
    format('It spread {} over {} nodes, where {} would do.', books.counted(cpus, 'CPU'), nodes, needed) as evidence,
    'Name the number of nodes. The rate is the same, but the job waits less on the network, and leaves whole nodes for others.' as advice,
    format('#SBATCH --nodes={}', needed) as fix,
    cluster, job_id, job_name, user_name, group_name, quarter, finish
from sized where books.worth_telling(stake);

-- A load average covers all jobs on a node, so a low one is proof against each of them. It needs five minutes to rise,
-- and does not show the work of GPUs.
create or replace view books.idle_node_findings as
with seen as (
    select run, cluster, time, cores / nodes as cores_each, unnest(names) as node
    from (select *, unnest(range(start // 86400, finish // 86400 + 2)) as day from books.measured_runs where nodes > 1 and cores >= 4 * nodes and suspended = 0 and gpus = 0)
    join (select distinct cluster, time, time // 86400 as day from books.samples where since <= books.as_of()) using (cluster, day)
    join (select node_list, nodes as names from books.host_lists) using (node_list)
    where time >= start + 300 and time <= finish + if(unfinished, 3600, -1) -- scontrol may be run a little after sacct
), snapshots as (
    select run, time, count(distinct node) filter (load_hundredths <= greatest(150, 10 * cores_each)) as idle,
        max(load_hundredths) filter (load_hundredths <= greatest(150, 10 * cores_each)) as load
    from seen join (from books.samples where since <= books.as_of() and load_hundredths >= 0) using (cluster, node, time)
    group by run, time
), summed as (
    select run, count(*) as looks, sum(idle) as idle, max(idle) as worst, arg_max(load, (idle, time)) as load from snapshots group by run
)
select run, 'idle-nodes' as kind,
    -- A snapshot shows a moment. Where TotalCPU is known, no more was idle than that leaves.
    least(held * (idle / (looks * nodes)), if(reported and cpu_millis > 0, held - cpu_millis, null)) as stake,
    format('It left {} of its {} nodes at a load of {:.1f} or less, while holding {} on each ({}).', worst, nodes, load / 100,
        books.counted(round(cores / nodes), 'core'), if(looks = 1, 'one snapshot', format('the worst of {} snapshots', looks))) as evidence,
    'Nodes are freed only when the whole job ends. Split the work into separate jobs, or shrink the job once its tasks finish.' as advice,
    format('#SBATCH --nodes={0}, or while it runs: scontrol update JobId={1} NumNodes={0}', greatest(1, nodes - worst), job_id) as fix,
    cluster, job_id, job_name, user_name, group_name, quarter, finish
from summed join books.measured_runs using (run)
where nodes > 1 and 5 * idle >= looks * nodes and not (reported and 5 * cpu_millis > 4 * held) and books.worth_telling(stake);
