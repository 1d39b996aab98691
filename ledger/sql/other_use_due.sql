select run, 'other-use' as kind, quarter, group_name, pool, sum(amount)::bigint as amount, '' as cause
from (
    select -id as run, quarter, group_name, pool, -amount as amount from books.other_use where books.live(since, until)
    union all
    select run, quarter, group_name, pool, -amount from books.entries where run < 0
)
group by all
