-- The parameters are the first run that this batch added, and the first and last submit times of those.
with new as (select cluster, job_id, state, node_list, submit, finish from books.runs where run >= %[1]d and start > 0 and not unfinished),
old as (from books.runs where run < %[1]d and submit between %[2]d - 50400 and %[3]d + 50400)
select new.job_id from new
join old on old.cluster = new.cluster and old.job_id = new.job_id and old.state = new.state
    and old.node_list = new.node_list and old.finish - old.submit = new.finish - new.submit
where abs(old.submit - new.submit) <= 50400 and (old.submit - new.submit) %% 900 = 0
    and new.state not in ('REQUEUED', 'RESIZING', 'PREEMPTED', 'NODE_FAIL')
group by all order by all
