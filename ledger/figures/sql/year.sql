-- Use less refunds in a year, and in the one before until a time. In the quarter of that time, charges are spread evenly over their own.
with early as (
    select quarter, group_name, pool, sum(amount * part) / nullif(sum(amount), 0) as part
    from (
        select quarter, group_name, pool, amount, least(1, greatest(0, $3 - from_time) / greatest(1, until_time - from_time)) as part
        from books.charges where books.live(since, until) and quarter in (select quarter from books.quarter_spans where $3 between from_time and until_time - 1)
        union all
        select quarter, group_name, pool, amount, (time < $3)::integer from books.other_use where books.live(since, until)
    )
    group by all
)
select group_name, pool, coalesce(unit, 'core-hours'), sum(if(quarter[:4] = $1, -amount, 0))::bigint as used,
    sum(if(quarter[:4] <> $2, 0, -amount * if(until_time <= $3, 1, if(from_time < $3, coalesce(part, 0), 0))))::bigint as earlier
from books.totals left join books.units using (quarter, pool) left join books.quarter_spans using (quarter) left join early using (quarter, group_name, pool)
where books.is_use(kind) or kind = 'refund'
group by all having used <> 0 or earlier <> 0 order by used desc, 1, 2, 3
