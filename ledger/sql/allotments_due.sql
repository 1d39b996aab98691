select kind, quarter, group_name, pool, sum(amount)::bigint as amount
from (
    from staged()
    union all
    select kind, quarter, group_name, pool, -amount from books.totals where books.is_allotted(kind)
)
group by all order by all
