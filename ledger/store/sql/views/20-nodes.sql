-- nodes: One row for each node, as it is now
-- nodes.name: The node's name
-- nodes.cores: Physical cores
-- nodes.cpus: CPUs that Slurm can allocate, net of those reserved for the system
-- nodes.mem_mib: RealMemory, net of what is reserved for the system; 1 where memory is not tracked
-- nodes.gpus: GPUs
-- nodes.gpu_type: Their type
-- nodes.weight: Slurm fills nodes of lower weight first
-- nodes.features: The node's features, comma-separated
-- nodes.owner: The group that owns it; null for none
create or replace view nodes as
with present as (select max(time) as time from books.batches where since <= books.as_of())
select v.cluster, v.node as name, cores, cpus, mem_mib, gpus, gpu_type, weight, features, nullif(group_name, '') as owner
from books.node_versions v join present on time >= v.from_time and time < v.until_time
left join books.holdings h on h.cluster = v.cluster and h.node = v.node and books.live(h.since, h.until) and time >= h.from_time and time < h.until_time
where presence not in ('absent', 'future');

-- node_events: One row for each change to a node
-- node_events.time: When it happened; null for a first inventory, which holds for all earlier time
-- node_events.kind: down, drain, up or inventory
-- node_events.reason: Why the node was out of service; for an inventory, its hardware
create or replace view node_events as
with listed as (from books.outages where books.live(since, until))
select cluster, books.moment(start) as time, kind, node, reason from listed
union all
select distinct cluster, books.moment(finish), 'up', node, '' from listed o
where finish > 0 and not exists (from listed n where n.cluster = o.cluster and n.node = o.node and n.start <= o.finish and (n.finish = 0 or n.finish > o.finish))
union all
select cluster, books.moment(dated), 'inventory', node, 
    if(presence = 'absent', 'not in it', format('{} cores, {} CPUs, {} MiB, {} GPUs', cores, cpus, mem_mib, gpus))
from books.node_versions;

-- node_samples: A node's load and allocation, each time that scontrol showed them
-- node_samples.time: When the sample was taken
-- node_samples.state: The node's state, as Slurm prints it
-- node_samples.cpu_load: The load average; null where it was not reported
-- node_samples.alloc_cpus: CPUs allocated to jobs
-- node_samples.alloc_mem_mib: Memory allocated to jobs
create or replace view node_samples as
select cluster, node, books.moment(time) as time, state, nullif(load_hundredths, -1) / 100 as cpu_load, cpus as alloc_cpus, mem_mib as alloc_mem_mib
from books.samples where since <= books.as_of();

-- The time for which the centre had each node, cut wherever the quarter, its hardware or its owner changes.
create or replace view books.node_periods as
select * from (
    select v.cluster, v.node, quarter, coalesce(h.group_name, '') as owner, cores, cpus, mem_mib, gpus, presence,
        greatest(q.from_time, v.from_time, h.from_time) as from_time, least(q.until_time, v.until_time, h.until_time) as until_time
    from books.node_versions v cross join books.quarter_spans q
    left join books.holdings h on h.cluster = v.cluster and h.node = v.node and books.live(h.since, h.until)
) where until_time > from_time and presence not in ('absent', 'future');

create or replace view books.exact_utilisation as
with seen as (
    select p.* replace (greatest(p.from_time, r.from_time) as from_time, least(p.until_time, r.until_time) as until_time)
    from books.node_periods p join books.reach r on r.cluster = p.cluster and books.live(r.since, r.until)
    where p.from_time < r.until_time and p.until_time > r.from_time
), had as (
    select cluster, node, quarter, owner, bool_and(presence = 'cloud') as cloud,
        sum(1000 * cores * (until_time - from_time)) as cores, sum(1000 * gpus * (until_time - from_time)) as gpus
    from seen group by all
), outage as (
    select s.cluster, s.node, quarter, owner, sum(1000 * cores * (least(s.until_time, d.until_time) - greatest(s.from_time, d.from_time))) as outage
    from seen s join books.downtime d on d.cluster = s.cluster and d.node = s.node and d.from_time < s.until_time and d.until_time > s.from_time
    group by all
), held as (
    select cluster, node, quarter, owner, sum(cores) as held, sum(cores) filter (guest) as by_guests, sum(gpus) as gpus_held
    from books.node_use where since <= books.as_of() group by all
)
select cluster, node, quarter, owner, coalesce(held, 0)::bigint as used, coalesce(gpus_held, 0)::bigint as gpu_used,
    if(cloud, used, cores)::bigint as capacity, if(cloud, gpu_used, gpus)::bigint as gpu_capacity, coalesce(by_guests, 0)::bigint as guest_used,
    -- Slurm dates a drain from the end of the node's last job. A simulated one may overlap jobs, and yields to them where no idle time is left.
    greatest(0, least(coalesce(outage, 0), capacity - used))::bigint as down, greatest(0, capacity - used - down)::bigint as idle
from had left join outage using (cluster, node, quarter, owner) left join held using (cluster, node, quarter, owner)
where not cloud or held > 0;

-- node_utilisation: One row for each node, quarter and owner, in physical core-hours: used + idle + down = capacity
-- node_utilisation.owner: The group that owned the node; null for none
-- node_utilisation.capacity: Cores x the hours of the quarter in which the centre had the node, as far as the cluster's records reach
-- node_utilisation.gpu_capacity: The same for its GPUs, in GPU-hours
-- node_utilisation.gpu_used: GPUs held by jobs, in GPU-hours
-- node_utilisation.used: Cores held by jobs, busy or not, and whatever they were charged
-- node_utilisation.guest_used: The part of used that was not the owner's
-- node_utilisation.idle: Cores that no job held
-- node_utilisation.down: Cores x the hours that the node was down or drained, and at most what no job held
create or replace view node_utilisation as
select cluster, node, quarter, nullif(u.owner, '') as owner, books.hours(u.capacity) as capacity, books.hours(u.used) as used,
    books.hours(u.guest_used) as guest_used, books.hours(u.idle) as idle, books.hours(u.down) as down,
    books.hours(u.gpu_capacity) as gpu_capacity, books.hours(u.gpu_used) as gpu_used
from books.exact_utilisation u;
