-- The parameters are the quarter, its start and its end. A row is a kind, a count, a cluster and an example.
from (
    select 'unfinished', count(*) as n, arg_min(cluster, job_id), min(job_id)
    from books.runs
    where books.live(since, until) and unfinished and start > 0 and finish < $3
        and not books.overdue(start, finish, suspended, time_limit)

    union all
    select 'set aside', count(*), '', '' from books.rejects where books.live(since, until) and submit < $3

    union all
    select 'no payer', count(distinct group_name), '', min(group_name) from books.unpaid where posted = $1
    union all
    select 'unknown size', count(distinct run), arg_min(cluster, job_id), arg_min(format('{} ({:.80})', job_id, node_list), job_id)
    from (select run from books.charges where books.live(since, until) and quarter = $1 and unknown_size)
    join (from books.runs where books.live(since, until)) using (run)

    union all
    select 'earlier open', count(*), '', max(quarter)
    from books.exact_balances
    join (from books.pools where books.live(since, until) and carry_over > 0) using (quarter, pool)
    where quarter < $1 and not closed and allocated - used + adjusted > 0
        and quarter > (select coalesce(max(quarter), '') from books.closings)

    union all
    select 'unknown owned', count(*), arg_min(cluster, node), min(node)
    from books.holdings anti join books.hardware using (cluster, node)
    where books.live(since, until) and group_name <> '' and from_time < $3 and until_time > $2

    union all
    select 'closed before', count(distinct group_name), '', min(group_name)
    from (
        select group_name from (
            select group_name, pool, allocated, used, adjusted from books.exact_balances where quarter = $1
            union all
            select coalesce(today, group_name), pool, -allocated, -used, -adjusted
            from books.lost_closings left join books.renamed on former = group_name where quarter = $1
        )
        group by group_name, pool having sum(allocated) <> 0 or sum(used) <> 0 or sum(adjusted) <> 0
    )
    where $1 in (select quarter from books.lost_closings)
)
where n > 0
