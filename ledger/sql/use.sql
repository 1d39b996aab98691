-- Use less refunds, for each of the staged periods. Only where a quarter has several are its charges read, and spread evenly over their time.
with periods as (
    select *, count(*) over (partition by quarter) > 1 as cut,
        if(from_time = min(from_time) over (partition by quarter), 0, from_time) as low,
        if(until_time = max(until_time) over (partition by quarter), 1::bigint << 36, until_time) as high
    from staged()
), refunded as (
    select run, quarter, group_name, pool, sum(amount) as back from books.entries
    where $1 < $2 and kind = 'refund' and run in (select run from books.refunds) group by all
), timed as (
    select quarter, group_name, pool, from_time as a, greatest(until_time, from_time + 1) as b, amount::hugeint - coalesce(back, 0) as amount
    from books.charges left join refunded using (run, quarter, group_name, pool)
    where books.live(since, until) and $1 < $2 and until_time >= $1 and from_time <= $2
    union all
    select quarter, group_name, pool, time, time + 1, amount from books.other_use where books.live(since, until)
)
select quarter, group_name, pool, from_time, until_time, sum(amount)::bigint as used
from (
    select t.quarter, group_name, pool, from_time, until_time,
        if(a >= low and b <= high, amount, amount * (least(b, high) - a) // (b - a) - amount * (greatest(a, low) - a) // (b - a)) as amount
    from timed t join periods p on p.quarter = t.quarter and cut and a < high and b > low
    union all
    select quarter, group_name, pool, from_time, until_time, -amount from books.totals join periods using (quarter)
    where not cut and since <= books.as_of() and (books.is_use(kind) or kind = 'refund')
)
group by all having used <> 0 order by from_time, group_name, pool
