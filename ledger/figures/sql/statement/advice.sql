-- Jobs of one name are mostly one script, which one edit mends. The second parameter admits the findings for staff.
-- The others bound the quarter's runs, which spares working out the findings of every other quarter.
-- A run counts for its part in this quarter, and a group is not told off for one that the centre refunded whole.
with parts as (
    select run, sum(cores) filter (quarter = $1) / sum(cores) as part,
        bool_or(quarter = $1 and amount > 0 and driver <> 'gpus'
            and rule not in (select name from books.rules where books.live(since, until) and quarter = $1 and not by_size)) as saves,
        run in (select run from books.refunds where whole and since <= books.as_of()) as refunded
    from books.charges where books.live(since, until) and run between $3 and $4 group by run having part > 0
), found as (
    select f.* replace (round(stake * part)::bigint as stake), saves
    from books.run_findings($3::bigint, $4::bigint) f join parts using (run) where staff_only or not refunded
    union all
    select *, false from books.node_findings where quarter = $1
)
select group_name, user_name, job_name, top.cluster, top.job_id, runs, saves, kind, stake, top.evidence, top.advice, top.fix, staff_only
from (
    select coalesce(group_name, '') as group_name, coalesce(user_name, '') as user_name, coalesce(job_name, '') as job_name, kind, staff_only, saves,
        count(run) as runs, sum(stake)::bigint as stake,
        max({'stake': stake, 'cluster': cluster, 'job_id': coalesce(job_id, ''), 'evidence': evidence, 'advice': advice, 'fix': fix}) as top
    from found f where not staff_only or $2
    group by f.group_name, f.user_name, f.job_name, kind, staff_only, saves, cluster
)
where books.worth_telling(stake)
order by group_name, stake desc, kind, user_name, job_name, top.cluster, saves
