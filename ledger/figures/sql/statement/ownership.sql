-- A change of hardware that leaves the cores as they were does not part a node's time.
with periods as (
    select *, sum(until_time - from_time) over (partition by owner, cluster, node, cores order by from_time) - until_time as stretch
    from books.node_periods where quarter = $1 and owner <> ''
), joined as (
    select owner, cores, min(from_time) as from_time, max(until_time) as until_time from periods group by owner, cluster, node, cores, stretch
)
select owner, count(*), cores, from_time, until_time from joined group by all order by owner, from_time, until_time desc, cores
