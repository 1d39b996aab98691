-- A run that is still going has a row for each quarter and pool, since its later use must not draw the refund away from them.
select run, if(going, quarter, '') as in_quarter, if(going, pool, '') as in_pool,
    coalesce(-sum(amount) filter (kind = 'charge'), 0)::bigint,
    coalesce(sum(amount) filter (kind = 'refund'), 0)::bigint
from (select run, unfinished as going from books.runs where books.live(since, until) and run in (from staged()))
left join (from books.entries where run in (from staged())) using (run)
where not going or kind is not null
group by run, in_quarter, in_pool order by all
