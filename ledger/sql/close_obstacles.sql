-- The parameters are the quarter, its start and end, and whether it is over.
select format('the ledger has no job in it; load its exports first')
where not exists (from books.reach where books.live(since, until) and from_time < $3 and until_time > $2)
union all
select format('{} unfinished job(s), such as {} on {}, were last seen before its end; load a newer export', count(*), min(job_id), arg_min(cluster, job_id))
from books.runs
where $4 and books.live(since, until) and unfinished and start > 0 and finish < $3 and not books.overdue(start, finish, suspended, time_limit)
having count(*) > 0
union all
select format('{} row(s) are set aside; see `corehours rejects`, then load good records or dismiss them', count(*))
from books.rejects where books.live(since, until) and submit < $3
having count(*) > 0
union all
select format('{} job(s), such as {} on {}, ran on nodes of unknown size; load a slurm.conf or `scontrol show nodes` that has them',
    count(distinct run), min(job_id), arg_min(cluster, job_id))
from books.charges where books.live(since, until) and quarter = $1 and unknown_size
having count(*) > 0
union all
select format('{} is still open, and what is left of it would no longer carry over; close that first', max(quarter))
from books.exact_balances join (from books.pools where books.live(since, until) and carry_over > 0) using (quarter, pool)
where quarter < $1 and not closed and allocated - used + adjusted > 0 and quarter > (select coalesce(max(quarter), '') from books.closings)
having count(*) > 0
union all
select format('{} owned node(s), such as {} on {}, are of unknown size, so their owners have no allocation for them; load an inventory that has them',
    count(*), min(node), arg_min(cluster, node))
from books.holdings anti join books.hardware using (cluster, node)
where books.live(since, until) and group_name <> '' and from_time < $3 and until_time > $2
having count(*) > 0
