with spans as (
    select quarter, strftime(make_timestamp(from_time * 1000000), '%Y-%m-%dT%H:%M:%SZ') as first,
        strftime(make_timestamp(until_time * 1000000), '%Y-%m-%dT%H:%M:%SZ') as next
    from books.quarter_spans
)
select posted, billing.first, billing.next, charge.first, charge.next, unit,
    pool in (select pool from books.charge_labels), coalesce(to_json(labels)::text, '{}'),
    c.quarter, group_name, pool, cost_centre, millionths, currency, decimals, price_micros, units, coins
from books.exact_costs c join spans billing on billing.quarter = posted join spans charge on charge.quarter = c.quarter
left join groups on name = group_name
order by posted, group_name, cost_centre, c.quarter, pool, price_micros, millionths
