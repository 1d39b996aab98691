-- A job counts once, in the first of its pools, however often it was requeued.
with charged as not materialized (from books.charges where books.live(since, until) and quarter = $1)
select group_name, user_name, pool, coalesce(jobs, 0), coalesce(by_memory, 0), coalesce(by_rule, 0), amount, premium, cpus, gpus
from (
    select group_name, user_name, pool, sum(amount)::bigint as amount, sum(premium)::bigint as premium, sum(cpus)::bigint as cpus, sum(gpus)::bigint as gpus
    from charged group by all
) left join (
    select group_name, user_name, pool, count(*) as jobs, count(*) filter (by_memory) as by_memory, count(*) filter (by_rule) as by_rule
    from (
        select group_name, user_name, min(pool) as pool, bool_or(driver = 'memory') as by_memory,
            bool_or(books.priced_by_rule(rule, amount, cores, memory)) as by_rule
        from charged group by group_name, user_name, cluster, job_id_raw
    ) group by all
) using (group_name, user_name, pool)
order by 1, 2, 3
