select run,
    coalesce(-sum(amount) filter (kind = 'charge'), 0)::bigint,
    coalesce(sum(amount) filter (kind = 'refund'), 0)::bigint,
    run in (select run from books.runs where unfinished and books.live(since, until))
from books.entries where run in (from staged())
group by run order by run
