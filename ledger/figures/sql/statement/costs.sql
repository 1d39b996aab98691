select group_name, c.pool, quarter_of_use, cost_centre, percent, units, c.unit, c.currency, price_micros, decimals,
    (cost * 10000)::bigint // (10 ** (4 - decimals))::bigint
from costs c join books.pools p on p.quarter = quarter_of_use and p.pool = c.pool and books.live(since, until)
where c.quarter = $1 order by group_name, quarter_of_use desc, c.pool, cost_centre
