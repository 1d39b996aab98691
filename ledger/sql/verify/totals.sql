select format('{} for {} in {} {}, batch {}: the entries are off from their total by {:.4f}', kind, group_name, posted, pool, since, books.hours(sum(amount)))
from (
    select since, kind, quarter, posted, group_name, pool, amount from books.entries
    union all
    select since, kind, quarter, posted, group_name, pool, -amount from books.totals
)
group by since, kind, quarter, posted, group_name, pool having sum(amount) <> 0
