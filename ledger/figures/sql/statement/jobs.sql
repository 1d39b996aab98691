-- The parameters are the quarter, and the group and time at which the page starts and ends.
select group_name, c.cluster, c.job_id, job_name, c.user_name, c.account, c.partition, c.state, node_list, pool, driver, rule, unknown_size,
    greatest(start, submit) < q.from_time or c.until_time = q.until_time and finish > q.until_time,
    c.from_time, c.until_time, nodes, r.cpus, mem_mib, r.gpus, amount, millis, node_cores, cores, memory
from books.charges c join books.runs r using (run), (from books.quarter_spans where quarter = $1) q
where books.live(c.since, c.until) and books.live(r.since, r.until) and c.quarter = $1
    and group_name between $2 and $4 and (group_name > $2 or c.from_time >= $3) and (group_name < $4 or c.from_time < $5)
order by group_name, c.from_time, run, pool
