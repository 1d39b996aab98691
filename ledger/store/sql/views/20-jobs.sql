-- jobs: One row for each run, started or not. Requeues and resizes are further runs
-- jobs.job_name: The job's name
-- jobs.partition: The partition; a list for a job that never started
-- jobs.qos: The quality of service
-- jobs.reservation: The reservation that the job ran in
-- jobs.constraints: The node features that the job asked for
-- jobs.finished: False while the job is pending or running, as far as the ledger knows
-- jobs.submit_time: When the run was submitted, requeued or resized
-- jobs.eligible_time: When it became able to start
-- jobs.start_time: When it began to hold nodes; null if it never did
-- jobs.end_time: When it ended; null while it is unfinished
-- jobs.seen_time: For an unfinished run, how far the exports have seen it
-- jobs.wait_seconds: From becoming eligible to starting
-- jobs.run_seconds: The time charged: less suspension and, while unfinished, at most the time limit
-- jobs.suspended_seconds: The time suspended
-- jobs.limit_seconds: The time limit; null for none
-- jobs.node_list: The nodes held
-- jobs.nodes: How many nodes were held
-- jobs.cpus: Allocated CPUs, over all nodes
-- jobs.mem_mib: Allocated memory, over all nodes; 0 where it is not tracked
-- jobs.gpus: Allocated GPUs, over all nodes
-- jobs.req_nodes: Nodes requested; null where the export does not say
-- jobs.req_cpus: CPUs requested; null where the export does not say
-- jobs.req_mem_mib: Memory requested; null where the export does not say
-- jobs.req_gpus: GPUs requested; null for none
-- jobs.cpu_seconds_used: TotalCPU; null where it was not measured
-- jobs.max_rss_mib: The peak memory of the largest task; null where it was not measured
-- jobs.gpu_type: The type of the GPUs held; empty where the record names none
-- jobs.group_name: The group that paid as the run started
-- jobs.wckey: The workload characterization key; empty for none
-- jobs.billing: The billing count in AllocTRES; null where the record has none
create or replace view jobs as
select cluster, job_id, job_id_raw, state, account, user_name, job_name, partition, qos, reservation, constraints,
    not unfinished as finished,
    books.moment(submit) as submit_time,
    books.moment(eligible) as eligible_time,
    books.moment(if(start > 0, greatest(start, submit), 0)) as start_time,
    books.moment(if(unfinished, 0, finish)) as end_time,
    books.moment(if(unfinished, finish, 0)) as seen_time,
    if(start > 0, greatest(0, start - greatest(submit, eligible)), null) as wait_seconds,
    if(start > 0, books.run_seconds(start, submit, finish, suspended, time_limit, unfinished), 0) as run_seconds,
    suspended as suspended_seconds,
    nullif(time_limit, 0) as limit_seconds,
    node_list, nodes, cpus, mem_mib, gpus,
    nullif(req_nodes, 0) as req_nodes, nullif(req_cpus, 0) as req_cpus, nullif(req_mem_mib, 0) as req_mem_mib, nullif(req_gpus, 0) as req_gpus,
    nullif(cpu_millis, 0) / 1000 as cpu_seconds_used,
    nullif(max_rss_kib, 0) / 1024 as max_rss_mib,
    run as run_id,
    gpu_type, wckey, nullif(billing, 0) as billing, group_name
from (from books.runs where books.live(since, until))
left join (
    select cluster as c, account as a, user_name as u, from_time, until_time, group_name from books.memberships where books.live(since, until)
) on c = cluster and a = account and u = user_name and greatest(start, submit) between from_time and until_time - 1;

-- job_events: One row for each submission, start and end of a run
-- job_events.kind: submit, start or end
-- job_events.reason: For an end, the state that the run ended in
create or replace view job_events as
select cluster, submit_time as time, 'submit' as kind, job_id, '' as reason, run_id from jobs
union all
select cluster, start_time, 'start', job_id, '', run_id from jobs where start_time is not null
union all
select cluster, end_time, 'end', job_id, state, run_id from jobs where end_time is not null;

-- charges: One row for each started run, quarter of use, group and pool; net of corrections, not of refunds
-- charges.driver: What decided the charge: cores, memory or gpus
-- charges.hours: The time charged in this quarter and pool
-- charges.node_cores: All physical cores of the nodes; by default, core_hours = node_cores x the larger fraction x hours
-- charges.cpu_fraction: The part of those nodes' CPUs that the run held
-- charges.memory_fraction: The part of those nodes' memory that the run held
-- charges.held_core_hours: Physical cores held x hours, unpriced
-- charges.memory_core_hours: How much of core_hours is due to memory alone
-- charges.rule: The rule that priced it; empty for the default
-- charges.unknown_size: Whether some node was charged by its CPUs, for want of an inventory
-- charges.partition: The partition
-- charges.qos: The quality of service
-- charges.evidence: How the run's totals were shared over its nodes; empty for one node
-- charges.from_time: The start of the time charged
-- charges.until_time: The end of the time charged
create or replace view charges as
select cluster, job_id, job_id_raw, state, quarter, group_name, account, user_name, pool,
    books.hours(amount) as core_hours, books.hours(cpus) as cpu_hours, books.hours(gpus) as gpu_hours, driver,
    books.hours(millis) as hours,
    c.node_cores / nullif(millis, 0) as node_cores,
    cores / nullif(c.node_cores, 0) as cpu_fraction,
    memory / nullif(c.node_cores, 0) as memory_fraction,
    books.hours(cores) as held_core_hours, books.hours(premium) as memory_core_hours, rule, unknown_size,
    books.moment(c.from_time) as from_time, books.moment(c.until_time) as until_time, run as run_id,
    partition, qos, unit, evidence
from books.charges c where books.live(since, until);

-- job_nodes: One row for each charge and node that it was for
create or replace view job_nodes as
with shares as (
    select c.run, c.job_id, c.cluster, quarter, group_name, pool, unit,
        unnest(if(on_nodes = '', [node_list || '=' || amount], string_split(on_nodes, ';'))) as share
    from books.charges c join books.run_rows r on r.run = c.run and books.live(r.since, r.until) where books.live(c.since, c.until)
), listed as (
    select shares.*, nodes from shares join books.host_lists on node_list = split_part(share, '=', 1)
)
select run as run_id, job_id, cluster, unnest(nodes) as node, quarter, group_name, pool,
    books.hours(split_part(share, '=', -1)::bigint) / len(nodes) as core_hours, unit
from listed;

-- daily_usage: Charges by day in the site's time zone, each spread evenly over its time
-- daily_usage.day: The day of use
create or replace view daily_usage as
with spread as (
    select *, unnest(range(from_time // 86400 - 1, until_time // 86400 + 2)) as day
    from books.charges where books.live(since, until)
), parts as (
    select c.*, if(c.until_time = c.from_time, 1,
        (least(c.until_time, d.until_time) - greatest(c.from_time, d.from_time)) / (c.until_time - c.from_time)) as part
    from spread c join books.days d on d.day = c.day and books.live(d.since, d.until)
    where c.from_time < d.until_time and greatest(c.until_time, c.from_time + 1) > d.from_time
)
select date '1970-01-01' + day::integer as day, quarter, cluster, group_name, account, user_name, pool,
    books.hours(sum(round(amount * part)::bigint)) as core_hours,
    books.hours(sum(round(cpus * part)::bigint)) as cpu_hours,
    books.hours(sum(round(gpus * part)::bigint)) as gpu_hours, unit
from parts group by all;
