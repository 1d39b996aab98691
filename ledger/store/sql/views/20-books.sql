-- balances: One row for each quarter posted to, group and pool
-- balances.quarter: The quarter posted to
-- balances.allocated: By ownership, awards, grants and carry-over
-- balances.used: Charges for use in this quarter
-- balances.adjusted: Refunds, transfers, credits, and corrections to closed quarters
-- balances.balance: allocated - used + adjusted; it may be negative
-- balances.closed: Whether the quarter is closed, so that this row never changes
create or replace view balances as
select quarter, group_name, pool, books.hours(b.allocated) as allocated, books.hours(b.used) as used, books.hours(b.adjusted) as adjusted,
    books.hours((b.allocated - b.used + b.adjusted)) as balance, unit, closed
from books.exact_balances b;

-- entries: One row for each posting. Entries are only ever added
-- entries.time: When it was posted
-- entries.kind: charge, ownership, award, carry-over, credit, grant, transfer or refund
-- entries.quarter: The quarter that it is for
-- entries.posted_quarter: The quarter whose balance it is part of
-- entries.correction: Whether it is for a quarter that was already closed
-- entries.amount: In the pool's unit, and in the group's favour: a charge is negative
-- entries.reason: Why it was posted
create or replace view entries as
select books.moment(b.time) as time, kind, quarter, posted as posted_quarter, quarter <> posted as correction, group_name, pool,
    books.hours(e.amount) as amount, r.cluster, r.job_id,
    case
        when kind in ('grant', 'transfer') or kind = 'refund' and e.run in (select run from books.refunds f where f.since = e.since) then b.reason
        when kind = 'refund' then 'the refunded charge changed'
        when kind = 'ownership' then 'cores owned x hours'
        when kind = 'award' then 'award in the site file'
        when kind = 'carry-over' then 'left from the quarter before'
        when kind = 'credit' then 'owned nodes were out of service'
        when cause <> '' then cause
        when quarter <> posted then 'late record of the job'
        else 'record of the job'
    end as reason,
    who, command, e.since as batch, nullif(e.run, 0) as run_id
from books.entries e join books.batches b using (since)
left join books.runs r on r.run = e.run and books.live(r.since, r.until)
where e.since <= books.as_of();

-- quarters: One row for each quarter that the books span
-- quarters.quarter: The quarter's name, such as 2026Q1
-- quarters.start_time: Its first moment
-- quarters.end_time: The first moment of the next
-- quarters.hours: Its real hours, clock changes included
-- quarters.closed_time: When it was closed; null while it is open
-- quarters.overridden: What stood against closing it, if that was forced
create or replace view quarters as
select quarter, books.moment(from_time) as start_time, books.moment(until_time) as end_time, (until_time - from_time) / 3600 as hours,
    books.moment(b.time) as closed_time, b.who, nullif(overridden, '') as overridden, b.since as batch
from books.quarter_spans left join (from books.closings where since <= books.as_of()) using (quarter) left join books.batches b using (since);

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
with priced as (
    select posted, quarter, group_name, pool, unit, currency, decimals, price_micros, -sum(amount) as units,
        units * price_micros * (10 ** decimals)::hugeint as fine,
        (fine + sign(fine) * 1800000000000) // 3600000000000 as coins
    from (from books.totals where since <= books.as_of() and kind in ('charge', 'refund'))
    join (from books.pools where books.live(since, until) and currency <> '') using (quarter, pool)
    group by posted, quarter, group_name, pool, unit, currency, decimals, price_micros having units <> 0
), shares as (
    select quarter, group_name, cost_centre, sum(millionths) as share,
        sum(sum(millionths)) over (partition by quarter, group_name order by cost_centre) as running
    from books.splits where books.live(since, until) group by quarter, group_name, cost_centre
), parts as (
    select * replace (coalesce(share, 1000000) as share, coalesce(running, 1000000) as running) from priced left join shares using (quarter, group_name)
)
select posted as quarter, p.quarter as quarter_of_use, group_name, pool, coalesce(cost_centre, '') as cost_centre, share / 10000 as percent,
    books.hours(p.units) * share / 1000000 as units, unit, (price_micros * 0.000001)::decimal(18, 6) as price,
    (((coins * running + sign(coins) * 500000) // 1000000 - (coins * (running - share) + sign(coins) * 500000) // 1000000)::bigint
        * (10 ** (4 - decimals))::bigint * 0.0001)::decimal(18, 4) as cost,
    currency
from parts p;

-- imports: One row for each file or stream that was loaded, with a count of every row in it
-- imports.time: When it was loaded
-- imports.source: The file's name
-- imports.format: What kind of file it was
-- imports.new: Rows that the ledger did not know
-- imports.changed: Rows that changed what it knew
-- imports.unchanged: Rows that it knew already, or knew better
-- imports.steps: Job steps, which add measurements and are never charged
-- imports.set_aside: Rows that could not be read
create or replace view imports as
select books.moment(b.time) as time, name as source, format, new, changed, unchanged, steps, set_aside, who, command, since as batch
from books.sources join books.batches b using (since) where since <= books.as_of();

-- rejects: One row for each row that was set aside, until a good record of its run arrives or staff dismiss it
-- rejects.id: The number to dismiss it by
-- rejects.source: The file that it was in
-- rejects.line: Its line in that file
-- rejects.reason: Why it could not be read
-- rejects.text: The row itself
-- rejects.time: When it was set aside
create or replace view rejects as
select id, source, line, r.reason, text, cluster, job_id, books.moment(b.time) as time
from books.rejects r join books.batches b using (since) where books.live(since, until);

-- accounts: The account tree, and the users of each account
-- accounts.user_name: Null in the account's own row
-- accounts.parent: The account above this one, where known
-- accounts.shares: Fair-share shares
create or replace view accounts as
select cluster, account, nullif(user_name, '') as user_name, nullif(parent, '') as parent, shares from books.associations where books.live(since, until);
