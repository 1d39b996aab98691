-- Each part is the difference of two roundings from the start of the charge, so the parts sum to it exactly.
with days as (
    select *, (row_number() over (order by day) - 1) as number from books.days where books.live(since, until) and quarter = $1
), spread as (
    select group_name, pool, amount, from_time, greatest(until_time, from_time + 1) as until_time,
        unnest(range(from_time // 86400, until_time // 86400 + 1)) as utc_day
    from books.charges where books.live(since, until) and quarter = $1
)
select group_name, pool, number,
    sum(floor(amount * ((least(c.until_time, d.until_time) - c.from_time) / (c.until_time - c.from_time)))::bigint
        - floor(amount * ((greatest(c.from_time, d.from_time) - c.from_time) / (c.until_time - c.from_time)))::bigint)::bigint
from spread c join (select *, unnest(range(from_time // 86400, until_time // 86400 + 1)) as utc_day from days) d using (utc_day)
where c.from_time < d.until_time and c.until_time > d.from_time and utc_day = greatest(c.from_time, d.from_time) // 86400
group by all order by 1, 2, 3
