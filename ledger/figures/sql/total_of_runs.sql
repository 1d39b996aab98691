-- The runs are staged, and the parameters are the first and the last of them.
select group_name, pool, coalesce(unit, 'core-hours') as in_unit,
    coalesce(-sum(amount) filter (kind = 'charge'), 0)::bigint as charged,
    coalesce(sum(amount) filter (kind = 'refund'), 0)::bigint as refunded
from books.entries
left join (select quarter, pool, unit from books.pools where books.live(since, until)) using (quarter, pool)
where since <= books.as_of() and run between $1 and $2 and run in (from staged())
group by group_name, pool, in_unit having charged <> 0 or refunded <> 0
order by all
