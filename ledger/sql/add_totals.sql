-- The parameters are the batch, the last total, the quarter to post to, and the query.
insert into books.total_rows
select %d, %d + row_number() over (order by kind, quarter, group_name, pool, cause), kind, quarter, %s, group_name, pool, sum(amount), cause
from (%s
) where amount <> 0 group by kind, quarter, group_name, pool, cause order by 2
