select group_name, pool, quarter, cost_centre, millionths / 10000, books.hours(units) * millionths / 1000000, unit,
    currency, price_micros, decimals, coins
from books.exact_costs where posted = $1 order by group_name, quarter desc, pool, cost_centre, price_micros, millionths
