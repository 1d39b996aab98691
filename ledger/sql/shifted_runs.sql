-- The parameter is the first run that this batch added.
with new as (select cluster, job_id, state, node_list, submit, finish from books.runs where run >= %[1]d and start > 0 and not unfinished)
select new.job_id from new
join books.runs old on old.run < %[1]d and old.cluster = new.cluster and old.job_id = new.job_id and old.state = new.state
    and old.node_list = new.node_list and old.finish - old.submit = new.finish - new.submit
where old.submit between (select min(submit) - 50400 from new) and (select max(submit) + 50400 from new)
    and abs(old.submit - new.submit) <= 50400 and (old.submit - new.submit) %% 900 = 0
    and new.state not in ('REQUEUED', 'RESIZING', 'PREEMPTED', 'NODE_FAIL')
group by all order by all
