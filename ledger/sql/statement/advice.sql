-- Jobs of one name are mostly one script, which one edit mends. The second parameter admits the findings for staff.
-- The others bound the quarter's runs, which spares working out the findings of every other quarter.
select group_name, user_name, job_name, top.cluster, top.job_id, runs, kind, stake, top.evidence, top.advice, top.fix, staff_only
from (
    select coalesce(group_name, '') as group_name, coalesce(user_name, '') as user_name, coalesce(job_name, '') as job_name, kind, staff_only,
        count(run) as runs, sum(stake)::bigint as stake,
        max({'stake': stake, 'cluster': cluster, 'job_id': coalesce(job_id, ''), 'evidence': evidence, 'advice': advice, 'fix': fix}) as top
    from (from books.exact_findings where run between $3 and $4 union all from books.node_findings) f
    where quarter = $1 and (not staff_only or $2)
    group by f.group_name, f.user_name, f.job_name, kind, staff_only, cluster
)
order by group_name, stake desc, kind, user_name, job_name, top.cluster
