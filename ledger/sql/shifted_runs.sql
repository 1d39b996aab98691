-- New runs that are stored ones with the clock shifted, or without their seconds. A job that scrontab repeats has several runs, and is left alone.
-- The parameters are the first run that this load added, and the first and last submit times of those.
with near as (
    select run, cluster, job_id, state, node_list, submit, finish from books.runs
    where books.live(since, until) and submit between %[2]d - 50400 and %[3]d + 50400 and start > 0 and not unfinished
), new as (from near where run >= %[1]d), old as (from near where run < %[1]d)
select new.job_id, any_value(new.submit - old.submit) from new
join old on old.cluster = new.cluster and old.job_id = new.job_id and abs(old.submit - new.submit) <= 50400
group by new.cluster, new.job_id
having count(*) = 1 and bool_and(
    old.state = new.state and old.node_list = new.node_list and new.state not in ('REQUEUED', 'RESIZING', 'PREEMPTED', 'NODE_FAIL')
    and (old.finish - old.submit = new.finish - new.submit and (old.submit - new.submit) %% 900 = 0
        or (old.submit %% 60 + old.finish %% 60 = 0 or new.submit %% 60 + new.finish %% 60 = 0)
            and abs(old.finish - old.submit - new.finish + new.submit) <= 60 and (abs(old.submit - new.submit) + 60) %% 900 < 120))
order by all
