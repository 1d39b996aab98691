-- costs: Money owed for use less refunds, by cost centre, in the pools that have a price. The parts of a cost sum exactly
-- costs.quarter: The quarter posted to
-- costs.quarter_of_use: The quarter whose price and cost centres apply; an earlier one for a correction
-- costs.cost_centre: Empty for a group that has none
-- costs.percent: The cost centre's part
-- costs.units: The cost centre's part of the use less refunds
-- costs.price: For one unit
-- costs.cost: Rounded to the currency's smallest coin
-- costs.currency: The currency's ISO code
create or replace view costs as
select posted as quarter, m.quarter as quarter_of_use, group_name, pool, cost_centre, millionths / 10000 as percent,
    books.hours(m.units) * millionths / 1000000 as units, unit, (price_micros * 0.000001)::decimal(18, 6) as price,
    books.cash(coins, decimals) as cost, currency
from books.exact_costs m;

-- invoices: One row for each invoice or credit note that was issued
-- invoices.number: Given once, without gaps
-- invoices.quarter: The quarter posted to
-- invoices.month: Such as 2026-01; null for the quarter's own invoice
-- invoices.cost_centre: Empty for a group that pays itself
-- invoices.total: Before tax; negative for a credit note
-- invoices.currency: The currency's ISO code
-- invoices.time: When it was issued
create or replace view invoices as
select number, posted as quarter, nullif(month, '') as month, group_name, cost_centre, books.cash(coins, decimals) as total, currency,
    books.moment(time) as time
from books.invoices join (select serial, sum(coins) as coins from books.invoice_lines group by serial) using (serial);

-- other_use: One row for each posting of use that is no job, unless it was undone
-- other_use.time: The day of use
-- other_use.amount: In the pool's unit
-- other_use.reason: What it was for
create or replace view other_use as
select books.moment(time) as time, quarter, group_name, pool, books.hours(o.amount) as amount, unit, reason, since as batch
from books.other_use o left join books.units using (quarter, pool) where books.live(since, until);
