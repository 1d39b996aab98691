-- The balances that each quarter was last closed with, also before an earlier restore.
select quarter, group_name, pool, allocated, used, adjusted from books.closed_balances
union all
from books.lost_closings where quarter not in (select quarter from books.closings)
order by all
