select format('{} for {} in {} {}, batch {}: the entries are off from their total by {:.4f}',
    coalesce(kind, 'a lost total'), coalesce(group_name, '(unknown)'), coalesce(posted, ''), coalesce(pool, ''), since, books.hours(off))
from (
    select since, total, sum(amount) as off
    from (select since, total, amount from books.entry_rows union all select since, total, -amount from books.totals)
    group by all having off <> 0
) left join books.totals using (since, total)
