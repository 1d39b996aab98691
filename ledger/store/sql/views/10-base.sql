-- Every version of every run, and of every charge.
create or replace view books.runs as
select * exclude (label) replace (coalesce(job_name, '') as job_name, coalesce(node_list, '') as node_list, coalesce(windows, '') as windows,
        coalesce(batch_step, '') as batch_step, coalesce(details, '') as details),
    coalesce(job_text, job_number::text) as job_id, if(job_number < 0, job_text, job_number::text) as job_id_raw
from books.run_rows join books.run_labels using (label);

create or replace view books.charges as
select c.* exclude (label, charge_label, cpus_less_cores) replace (coalesce(on_nodes, '') as on_nodes),
    cluster, state, account, user_name, partition, qos, l.* exclude (label), cpus - cpus_less_cores as cores,
    coalesce(job_text, job_number::text) as job_id, if(job_number < 0, job_text, job_number::text) as job_id_raw
from books.charge_rows c join books.named_labels l on l.label = charge_label join books.run_labels r on r.label = c.label;

create or replace view books.entries as
select e.since, run, kind, quarter, posted, group_name, pool, e.amount, cause from books.entry_rows e join books.totals using (total);

-- Slurm kills a job a little after its limit; a record an hour past it has been left behind.
create or replace macro books.overdue(start, finish, suspended, time_limit) as
    start > 0 and time_limit > 0 and finish - start - suspended > time_limit + 3600;

-- A rule made a charge differ from the default by more than a core-second of rounding.
create or replace macro books.priced_by_rule(rule, amount, cores, memory) as rule <> '' and abs(amount - greatest(cores, memory)) > 1000;

-- The time charged, less suspension. A resized job's limit still counts from its first start.
create or replace macro books.run_seconds(start, submit, finish, suspended, time_limit, unfinished) as
    greatest(0, least(finish - suspended, if(unfinished, start + nullif(time_limit, 0), null)) - greatest(start, submit));

create or replace view books.exact_balances as
with sums as (
    select posted, group_name, pool,
        sum(if(quarter = posted and books.is_allocation(kind), amount, 0))::bigint as allocated,
        sum(if(quarter = posted and books.is_use(kind), -amount, 0))::bigint as used,
        sum(amount)::bigint - allocated + used as adjusted
    from books.totals where since <= books.as_of() group by posted, group_name, pool
)
select posted as quarter, group_name, s.pool, allocated, used, adjusted, coalesce(unit, last_unit, 'core-hours') as unit,
    posted in (select quarter from books.closings where since <= books.as_of()) as closed
from sums s left join books.pools p on p.quarter = s.posted and p.pool = s.pool and books.live(p.since, p.until)
-- A pool that has left the policy can still get a correction.
left join (select pool, arg_max(unit, since) as last_unit from books.pools where since <= books.as_of() group by pool) l on l.pool = s.pool
where allocated <> 0 or used <> 0 or adjusted <> 0;

-- The quarters that were closed under the first revision of the arithmetic, which they keep.
create or replace view books.first_closings as
select quarter from books.closings join books.batches using (since) where fingerprint like '1 %' and since <= books.as_of();

-- Rejects and doubts are numbered together.
create or replace view books.last_listed as
select coalesce(max(id), 0) as id from (select id from books.rejects union all select id from books.doubts);

create or replace view books.exact_costs as
select * from (
    select posted, quarter, group_name, pool, cost_centre, millionths, currency, decimals, price_micros,
        sum(units)::bigint as units, sum(coins)::bigint as coins
    from books.money where since <= books.as_of() group by all
) left join books.units using (quarter, pool)
where units <> 0 or coins <> 0;

-- Costs of groups that have cost centres, for days on which none of those holds.
create or replace view books.unpaid as
from books.exact_costs
where cost_centre = '' and coins > 0 and group_name in (select group_name from books.groups where books.live(since, until) and has_payers);

-- Each version of a node with the time for which it holds.
create or replace view books.node_versions as
select * exclude (since, until, from_time, load), from_time as dated,
    if(row_number() over versions = 1, 0, from_time) as from_time, coalesce(lead(from_time) over versions, 1::bigint << 36) as until_time
from books.hardware where books.live(since, until)
window versions as (partition by cluster, node order by from_time);

-- Outages without overlaps. One that lasts ends at the node's next, or where the data reach.
create or replace view books.downtime as
with ended as (
    select cluster, node, start,
        if(finish > 0, finish, coalesce(lead(start) over (partition by cluster, node order by start, kind), r.until_time, start)) as finish
    from books.outages o left join (select cluster, until_time from books.reach where books.live(since, until)) r using (cluster)
    where books.live(o.since, o.until)
)
select cluster, node, greatest(start, max(finish) over earlier) as from_time, finish as until_time from ended
window earlier as (partition by cluster, node order by start, finish rows between unbounded preceding and 1 preceding)
qualify until_time > from_time;

create or replace view books.quarter_spans as
select quarter, min(from_time) as from_time, max(until_time) as until_time from books.days where books.live(since, until) group by quarter;

-- *.run_id: The ledger's number for the run, to join views on
-- *.cluster: The cluster's name in the site file
-- *.job_id: The job's id as Slurm shows it, such as 20_1
-- *.job_id_raw: Slurm's own number for the job, or job_id where the export lacked it
-- *.state: The first word of the job's state
-- *.account: The Slurm account
-- *.user_name: The user who submitted the job
-- *.group_name: The group that pays, by the name that it has today
-- *.pool: The allocation: owner, guest, general, or one that a rule names
-- *.unit: What the pool's amounts count: core-hours, unless a rule names another unit
-- *.quarter: The quarter of use, such as 2026Q1
-- *.node: The node's name
-- *.time: When it happened
-- *.who: The user who ran the command
-- *.command: The command that made the change
-- *.batch: The number of the change to the books; "set variable as_of = N" in a DuckDB shell shows them as they stood after it
-- *.core_hours: The charge, in the pool's unit
-- *.cpu_hours: Allocated CPUs x hours, unpriced
-- *.gpu_hours: Allocated GPUs x hours, unpriced
