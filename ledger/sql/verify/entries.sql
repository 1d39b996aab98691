select format('job {} on {}: its entries for {} in {} {} are off from its charge by {:.4f}',
    coalesce(job_id, '(unknown)'), coalesce(cluster, '(unknown)'), group_name, quarter, pool, books.hours(off))
from (
    select run, quarter, group_name, pool, sum(amount) as off
    from (
        select run, quarter, group_name, pool, amount from books.charges where books.live(since, until)
        union all
        select run, quarter, group_name, pool, amount from books.entries where kind = 'charge'
    )
    group by all having off <> 0
)
left join (select run, cluster, job_id from books.runs where books.live(since, until)) using (run)
union all
select format('job {} on {}: it has a charge but no record', job_id, cluster)
from (from books.charges where books.live(since, until)) anti join (select run from books.runs where books.live(since, until)) using (run)
