-- The core time of each reservation that no job used, by day and by the owner of its nodes.
with days as (
    select cluster, name, node_list, accounts, cpus,
        greatest(r.from_time, d.from_time) as from_time, least(r.until_time, d.until_time) as until_time
    from books.reservations r join books.days d on d.from_time < r.until_time and d.until_time > r.from_time
    where books.live(r.since, r.until) and books.live(d.since, d.until)
), used as (
    select d.cluster, name, from_time, sum(r.cpus * (least(finish, until_time) - greatest(start, submit, from_time))) as seconds
    from days d join books.runs r on r.cluster = d.cluster and reservation = name and greatest(start, submit) < until_time and finish > from_time
    where books.live(since, until) and start > 0 group by all
), sizes as (
    select d.cluster, name, d.from_time, coalesce(h.group_name, '') as owner, sum(v.cores) as cores, sum(v.cpus) as cpus
    from (select *, unnest(nodes) as node from days join books.host_lists using (node_list)) d
    join books.node_versions v on v.cluster = d.cluster and v.node = d.node and d.from_time >= v.from_time and d.from_time < v.until_time
    left join books.holdings h on h.cluster = d.cluster and h.node = d.node and books.live(h.since, h.until)
        and d.from_time >= h.from_time and d.from_time < h.until_time
    group by all
), parts as (
    select *, cores / sum(cpus) over (partition by cluster, name, from_time) as cores_per_cpu from sizes
)
select cluster, name, accounts, from_time, coalesce(owner, ''),
    round(1000 * (d.cpus * (until_time - from_time) - coalesce(seconds, 0)) * coalesce(cores_per_cpu, 1))::bigint as idle
from days d left join used using (cluster, name, from_time) left join parts using (cluster, name, from_time)
where idle > 0 order by all
