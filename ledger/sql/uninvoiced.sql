-- What is due in a quarter less what has been invoiced. With a month, the quarter's own use is staged, up to that month's end.
with lines as (
    select quarter, group_name, pool, cost_centre, millionths, currency, decimals, price_micros,
        sum(units)::bigint as units, sum(coins)::bigint as coins
    from (
        from staged() where quarter = $1
        union all
        select quarter, group_name, pool, cost_centre, millionths, currency, decimals, price_micros, units, coins
        from books.money where posted = $1 and ($2 = '' or quarter <> posted)
        union all
        select quarter, group_name, pool, cost_centre, millionths, currency, decimals, price_micros, -units, -coins
        from books.invoices join books.invoice_lines using (serial) where posted = $1
    )
    group by all
)
select dense_rank() over (order by group_name, cost_centre, currency, decimals), 0, '', 0, $1, $2, group_name, coalesce(unit, 'core-hours'), lines.*
from lines left join books.units using (quarter, pool)
where units <> 0 or coins <> 0
order by 1, quarter desc, pool, price_micros, millionths
