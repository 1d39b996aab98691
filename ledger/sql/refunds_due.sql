-- A refund is spread over its run's charges as they are now, so it moves with them and never exceeds them.
-- One that names a quarter and pool is taken there first.
with ordered as (
    select run, sum(amount) as asked, bool_or(whole) as whole from books.refunds where books.live(since, until) group by run
), named as (
    select run, quarter, group_name, pool, c.amount, asked, whole,
        greatest(0, least(c.amount, coalesce(here, 0) + c.amount - sum(c.amount) over (partition by run, quarter, pool order by group_name))) as taken
    from books.charges c join ordered using (run)
    left join (select run, quarter, pool, sum(amount) as here from books.refunds where books.live(since, until) group by all) using (run, quarter, pool)
    where books.live(since, until) and c.amount > 0
), parts as (
    select run, quarter, group_name, pool, taken, amount - taken as part,
        sum(part) over (partition by run) as total,
        sum(part) over (partition by run order by quarter, pool, group_name) as running,
        if(whole, total, least(total, asked - sum(taken) over (partition by run))) as rest
    from named
)
select run, 'refund' as kind, quarter, group_name, pool, sum(amount)::bigint as amount, '' as cause
from (
    select run, quarter, group_name, pool, taken + if(total = 0, 0, rest * running // total - rest * (running - part) // total) as amount from parts
    union all
    select run, quarter, group_name, pool, -amount from books.entries where kind = 'refund'
)
group by all
