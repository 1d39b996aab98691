-- A run that is still going has a row for each quarter, since its later use must not draw the refund away from them.
with going as (select run from books.runs where unfinished and books.live(since, until) and run in (from staged()))
select run, if(run in (from going), quarter, '') as pinned,
    coalesce(-sum(amount) filter (kind = 'charge'), 0)::bigint,
    coalesce(sum(amount) filter (kind = 'refund'), 0)::bigint
from (
    select run, quarter, kind, amount from books.entries where run in (from staged())
    union all
    select run, quarter, 'charge', 0 from books.charges where books.live(since, until) and run in (from staged())
)
group by run, pinned order by run, pinned
