-- The parameters are the batch, and the first and last run to look at.
with touched as (select run from books.charge_rows where (since = %[1]d or until = %[1]d) and run between %[2]d and %[3]d)
select run, 'charge' as kind, quarter, group_name, pool, sum(amount)::bigint as amount,
    case
        when run in (select run from books.run_rows where since = %[1]d and run between %[2]d and %[3]d) then 'newer record of the job'
        when run in (select run from books.run_rows where until = %[1]d and run between %[2]d and %[3]d) then 'an array task had been counted twice'
        else 'repriced: policy, hardware or accounts changed'
    end as cause
from (
    select run, quarter, group_name, pool, -amount as amount from books.charges where books.live(since, until)
    union all
    select run, quarter, group_name, pool, -amount from books.entries where kind = 'charge'
)
where run between %[2]d and %[3]d and run in (from touched)
group by run, quarter, group_name, pool
