select quarter, group_name, pool, unit, closed, allocated, used, adjusted, coalesce(transferred, 0)
from books.exact_balances left join (
    select posted as quarter, group_name, pool, sum(amount)::bigint as transferred
    from books.totals where kind = 'transfer' and since <= books.as_of() group by all
) using (quarter, group_name, pool)
order by 1, 2, 3
