insert into books.totals
select $1, kind, quarter, posted, group_name, pool, sum(amount) as change
from (
    select kind, quarter, posted, group_name, pool, amount from books.entries where since = $1
    union all
    select kind, quarter, posted, group_name, pool, -amount from books.totals where since = $1
)
group by all having change <> 0 order by all
