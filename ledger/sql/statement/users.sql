with charged as not materialized (from books.charges where books.live(since, until) and quarter = $1),
several as (select run, min(pool) as first_pool from charged semi join (select run from charged group by run having count(*) > 1) using (run) group by run)
select group_name, user_name, pool,
    count(*) filter (pool = coalesce(first_pool, pool)),
    count(*) filter (pool = coalesce(first_pool, pool) and driver = 'memory'),
    count(*) filter (rule <> '' and abs(amount - greatest(cores, memory)) > 1000),
    sum(amount)::bigint, sum(premium)::bigint, sum(cpus)::bigint, sum(gpus)::bigint
from charged left join several using (run)
group by all order by 1, 2, 3
