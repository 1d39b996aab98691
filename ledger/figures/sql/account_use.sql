-- The parameters are the cluster, and the start and end of a period. A charge that crosses an edge is spread evenly over its time.
with parts as (
    select *, greatest(until_time - from_time, 1)::hugeint as whole,
        least(greatest(until_time, from_time + 1), $3) - greatest(from_time, $2) as inside
    from books.charges where books.live(since, until) and cluster = $1 and from_time < $3 and greatest(until_time, from_time + 1) > $2
)
select account, sum(cpus::hugeint * inside // whole)::bigint, sum(cores::hugeint * inside // whole)::bigint,
    sum(premium::hugeint * inside // whole)::bigint, sum(amount::hugeint * inside // whole)::bigint
from parts group by account order by account
