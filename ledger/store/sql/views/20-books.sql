-- balances: One row for each quarter posted to, group and pool
-- balances.quarter: The quarter posted to
-- balances.allocated: By ownership, awards, grants and carry-over
-- balances.used: Charges for jobs and other use in this quarter
-- balances.adjusted: Refunds, transfers, credits, awards that expired, and corrections to closed quarters
-- balances.balance: allocated - used + adjusted; it may be negative
-- balances.closed: Whether the quarter is closed, so that this row never changes
create or replace view balances as
select quarter, group_name, pool, books.hours(b.allocated) as allocated, books.hours(b.used) as used, books.hours(b.adjusted) as adjusted,
    books.hours((b.allocated - b.used + b.adjusted)) as balance, unit, closed
from books.exact_balances b;

-- entries: One row for each posting. Entries are only ever added
-- entries.time: When it was posted
-- entries.kind: charge, other-use, ownership, award, award-left, expiry, carry-over, credit, grant, transfer or refund
-- entries.quarter: The quarter that it is for
-- entries.posted_quarter: The quarter whose balance it is part of
-- entries.correction: Whether it is for a quarter that was already closed
-- entries.amount: In the pool's unit, and in the group's favour: a charge is negative
-- entries.reason: Why it was posted
create or replace view entries as
select books.moment(b.time) as time, kind, e.quarter, posted as posted_quarter, e.quarter <> posted as correction, e.group_name, e.pool,
    books.hours(e.amount) as amount, r.cluster, r.job_id,
    case
        when b.command = 'undo' and not books.is_allotted(kind) then 'undone: ' || b.reason
        when kind = 'other-use' then o.reason
        when kind in ('grant', 'transfer') or kind = 'refund' and e.run in (select run from books.refunds f where f.since = e.since) then b.reason
        when kind = 'refund' then 'the refunded charge changed'
        when kind = 'ownership' then 'cores owned x hours'
        when kind = 'award' then 'award in the site file'
        when kind = 'award-left' then 'what is left of an award'
        when kind = 'expiry' then 'an award ended'
        when kind = 'carry-over' then 'left from the quarter before'
        when kind = 'credit' then 'owned nodes were out of service'
        when cause <> '' then cause
        when e.quarter <> posted then 'late record of the job'
        else 'record of the job'
    end as reason,
    who, command, e.since as batch, if(e.run > 0, e.run, null) as run_id
from books.entries e join books.batches b using (since)
left join books.runs r on r.run = e.run and books.live(r.since, r.until)
left join books.other_use_rows o on o.id = -e.run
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
