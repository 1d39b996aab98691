-- Format 1 rounded each correction by itself. Its closed quarters keep those coins while their units stand.
select quarter, group_name, pool, cost_centre, millionths, currency, decimals, price_micros,
    sum(units)::bigint as more_units, sum(coins)::bigint as more_coins
from (
    from staged()
    union all
    select quarter, group_name, pool, cost_centre, millionths, currency, decimals, price_micros, -units, -coins from books.money
)
group by all having more_units <> 0 or more_coins <> 0 and quarter not in (from books.first_closings)
order by all
