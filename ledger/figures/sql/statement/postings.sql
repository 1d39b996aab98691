-- Staff's own postings stand one by one. What the ledger posts by itself is netted, since it may take many steps.
select group_name, pool, kind, quarter, not correction and books.is_allocation(kind) as allocation,
    epoch(max(time))::bigint as last, coalesce(cluster, '') as cluster, coalesce(job_id, '') as job,
    coalesce(max(partner), '') as other,
    string_agg(distinct reason, '; ' order by reason) as reasons, sum(round(amount * 3600000)::bigint)::bigint as net
from entries e left join (select since as batch, group_name as partner from books.totals where kind = 'transfer') t
    on e.kind = 'transfer' and t.batch = e.batch and partner <> group_name
where posted_quarter = $1 and (correction or kind <> 'charge')
group by group_name, pool, kind, quarter, correction, cluster, job_id, run_id, 
    if(kind in ('grant', 'transfer', 'refund', 'other-use'), e.batch, 0), if(kind = 'other-use', reason, '')
having net <> 0
order by group_name, allocation desc, last, kind, quarter, cluster, length(job), job, pool, other, reasons, net
