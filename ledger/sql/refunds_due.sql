-- A refund is spread over its run's charges as they are now, so it moves with them and never exceeds them.
-- One that is pinned to a quarter is taken first, from that quarter's charges alone.
with ordered as (
    select run, coalesce(sum(amount) filter (quarter = ''), 0) as free, bool_or(whole) as whole from books.refunds group by run
), pinned as (
    select run, quarter, group_name, pool, c.amount, free, whole,
        sum(c.amount) over (partition by run, quarter) as total,
        sum(c.amount) over (partition by run, quarter order by pool) as running,
        books.spread(least(total, coalesce(pin, 0)), c.amount, running, total) as taken
    from books.charges c join ordered using (run)
    left join (select run, quarter, sum(amount) as pin from books.refunds group by all) using (run, quarter)
    where books.live(since, until) and c.amount > 0
), parts as (
    select run, quarter, group_name, pool,
        sum(amount - taken) over (partition by run) as rest,
        sum(amount - taken) over (partition by run order by quarter, pool) as so_far,
        taken + books.spread(if(whole, rest, least(rest, free)), amount - taken, so_far, rest) as refund
    from pinned
)
select run, 'refund' as kind, quarter, group_name, pool, sum(amount)::bigint as amount, '' as cause
from (
    select run, quarter, group_name, pool, refund as amount from parts
    union all
    select run, quarter, group_name, pool, -amount from books.entries where kind = 'refund'
)
group by all
