-- A refund is spread over its run's charges as they are now, so it moves with them and never exceeds them.
with ordered as (
    select run, sum(amount) as amount, bool_or(whole) as whole from books.refunds group by run
), parts as (
    select run, quarter, group_name, pool, c.amount,
        sum(c.amount) over (partition by run) as total,
        sum(c.amount) over (partition by run order by quarter, pool) as running,
        if(whole, total, least(total, o.amount)) as refund
    from books.charges c join ordered o using (run)
    where books.live(since, until) and c.amount > 0
)
select run, 'refund' as kind, quarter, group_name, pool, sum(amount)::bigint as amount, '' as cause
from (
    select run, quarter, group_name, pool, refund * running // total - refund * (running - amount) // total as amount from parts
    union all
    select run, quarter, group_name, pool, -amount from books.entries where kind = 'refund'
)
group by all
