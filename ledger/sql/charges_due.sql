-- The parameters are the batch, and the first run that has no entries yet.
with touched as (select run from books.charge_rows where (since = %[1]d or until = %[1]d) and run < %[2]d)
select run, 'charge' as kind, quarter, group_name, pool, sum(amount)::bigint as amount
from (
    select run, quarter, group_name, pool, -amount as amount from books.charges where books.live(since, until) and run in (from touched)
    union all
    select run, quarter, group_name, pool, -amount from books.entries where kind = 'charge' and run in (from touched)
)
group by all
