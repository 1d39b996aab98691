select format('{} in {}: money was posted to it after it was closed', group_name, posted)
from books.money m join books.closings c on c.quarter = posted and m.since > c.since group by all
union all
select format('the invoices have a gap before {}', number) from books.invoices qualify serial <> 1 + coalesce(lag(serial) over (order by serial), 0)
